package contact

import "testing"

func TestProfiles(t *testing.T) {
	wants := map[string]string{}
	for href, want := range map[string]string{
		"http://WWW.Twitter.com/#!/ExampleMill":               "x.com/examplemill",
		"//x.com/@examplemill/?lang=en":                       "x.com/examplemill",
		"https://de-de.facebook.com/pg/ExampleMill/about/":    "facebook.com/examplemill",
		"https://m.facebook.com/profile.php?ref=a&id=1005550": "facebook.com/1005550",
		"https://facebook.com/pages/Example-Mill/1005550":     "facebook.com/1005550",
		"https://uk.linkedin.com/company/example-m%C3%BChle/": "linkedin.com/company/example-mühle",
		"https://www.youtube.com/@ExampleMill/videos":         "youtube.com/@examplemill",
		"https://www.youtube.com/channel/UCexampleMILL":       "youtube.com/channel/UCexampleMILL",
		"https://bsky.app/profile/mill.test":                  "bsky.app/profile/mill.test",
		"https://github.com/example-mill":                     "github.com/example-mill",
	} {
		wants[`<a href="`+href+`">`] = "https://" + want
	}
	for _, href := range []string{
		"twitter.com/intent/tweet?via=examplemill", "twitter.com/intent/follow?screen_name=examplemill", "twitter.com/share?url=a",
		"twitter.com/home?status=a", "x.com/examplemill/status/1", "x.com/hashtag/rye", "x.com/", "x.com/{handle}",
		"facebook.com/sharer.php?u=a", "facebook.com/sharer/sharer.php?u=a", "facebook.com/dialog/feed", "facebook.com/privacy",
		"facebook.com/examplemill/posts/1", "developers.facebook.com/docs", "facebook.com.mill.test/examplemill",
		"linkedin.com/shareArticle?url=a", "linkedin.com/sharing/share-offsite/", "pinterest.com/pin/create/button/",
		"instagram.com/p/abc/", "youtube.com/watch?v=a", "youtube.com/embed/a", "t.me/share/url?url=a", "vk.com/share.php",
		"reddit.com/submit?url=a", "bsky.app/intent/compose", "github.com/example-mill/flour", "tiktok.com/@examplemill/video/1",
	} {
		wants[`<a href="https://`+href+`">`] = ""
	}
	checkBodies(t, "http://mill.test/", wants)
	checkBodies(t, "https://github.com/example-mill", map[string]string{
		`<a href="https://github.com/example-ada"></a><a href="https://x.com/examplemill"></a>`: "https://x.com/examplemill",
	})
}
