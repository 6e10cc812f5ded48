package maintext

// A cue is a kind of stock phrase.
type cue uint8

const (
	// A short block with one of these is a notice.
	ofRights cue = iota
	ofScripts
	ofPaywall
	// A line that opens with this, and links elsewhere, advertises another page.
	ofReadAlso
	// These head what follows the content.
	ofMore
	ofComments
	// The rest are only signals.
	ofAppeal
	ofCredit
	cueCount
)

type cueSet uint8

const notices cueSet = 1<<ofRights | 1<<ofScripts | 1<<ofPaywall

func (s cueSet) has(c cue) bool { return s>>c&1 != 0 }

// cuePhrases gives each cue's phrases, in which case and signs make no difference.
//
//nolint:misspell // These are other languages.
var cuePhrases = [cueCount]string{
	ofRights: `all rights reserved, may not be published broadcast, copyright ©, © copyright, alle rechte vorbehalten,
		tous droits réservés, reproduction interdite, todos los derechos reservados, todos os direitos reservados, tutti i diritti riservati,
		riproduzione riservata, alle rechten voorbehouden, wszelkie prawa zastrzeżone, všechna práva vyhrazena, все права защищены,
		всі права захищені, tüm hakları saklıdır, minden jog fenntartva, toate drepturile rezervate, hak cipta dilindungi,
		με την επιφύλαξη παντός δικαιώματος, جميع الحقوق محفوظة, 版权所有, 版權所有, 禁止转载, 不得转载, 無断転載, 무단 전재, 무단전재`,
	ofScripts: `please enable javascript, need to enable javascript, javascript is disabled, javascript must be enabled,
		javascript seems to be disabled, javascript is required, javascript is not enabled, requires javascript, please turn on javascript,
		need javascript enabled, enable javascript to, your browser does not support, your browser doesn't support, upgrade your browser,
		using an out of date browser, using an outdated browser, aktivieren sie javascript, aktiviere javascript, javascript ist deaktiviert,
		javascript aktiviert sein, ihr browser unterstützt, veuillez activer javascript, activez javascript, activa javascript,
		habilite javascript, ative o javascript, abilita javascript, włącz javascript, włącz obsługę javascript, включите javascript,
		启用 javascript, 您的浏览器不支持, javascript を有効に`,
	ofPaywall: `subscribe to continue, subscribe to read, subscribe to keep reading, to continue reading please,
		already a subscriber, for subscribers only, only available to subscribers, sign in to continue, log in to continue,
		register to continue, unlock this article, free articles remaining, reached your limit of, must be logged in to,
		must log in or register, disable your ad blocker, sind bereits abonnent, schon abonnent, jetzt weiterlesen, weiterlesen mit,
		réservé aux abonnés, réservée aux abonnés, déjà abonné, suscríbete para seguir, ya eres suscriptor, exclusivo para suscriptores,
		exclusivo para assinantes, já é assinante, riservato agli abbonati, sei già abbonato, al abonnee, только подписчикам,
		登录后查看, 登录后可以, 有料会員限定, 会員限定記事`,
	ofReadAlso: `read also, also read, read more, read next, read, related, see also, also see, see more, more, don't miss, must read,
		recommended, you may also like, you might also like, lesen sie auch, lesen sie hier, lesen sie dazu, lesen sie mehr, lies auch, auch lesen,
		auch interessant, mehr zum thema, mehr dazu, lesetipp, weiterlesen, lire aussi, à lire, a lire, lire également, voir aussi, sur le même sujet,
		lea también, lee también, leer más, leer también, ver también, te puede interesar, le puede interesar, también te puede, leia também,
		leia mais, veja também, saiba mais, leggi anche, lees ook, lees meer, läs också, läs mer, les også, læs også, lue myös, czytaj także,
		czytaj też, czytaj również, czytaj więcej, zobacz także, zobacz też, zobacz również, čtěte také, citește și, olvassa el, читайте также,
		читайте ещё, читайте також, смотрите также, διαβάστε επίσης, διαβάστε ακόμα, ilgili haber, baca juga, xem thêm, اقرأ أيضا, اقرأ أيضاً,
		ये भी पढ़ें, यह भी पढ़ें, 相关阅读, 延伸阅读, 延伸閱讀, 推荐阅读, 上一篇, 下一篇, 関連記事, あわせて読みたい, 관련기사`,
	ofMore: `related, more from, more stories, more like this, more in, you may also, you might also, you may like, recommended, most read,
		most popular, popular, trending, latest, recent, read next, up next, similar, about the author, share this, tags, ähnliche, weitere artikel,
		weitere beiträge, mehr aus, mehr zum thema, das könnte, meistgelesen, neueste, über den autor, teilen mit, articles similaires, à lire aussi,
		sur le même, les plus lus, relacionados, relacionadas, lo más, mais lidas, correlati, gerelateerde, podobne, zobacz także, polecamy,
		похожие, по теме, популярное, читайте также, σχετικά, 相关, 相關, 推荐, 热门, 猜你喜欢, 関連, おすすめ, 관련`,
	ofComments: `comments, comment, 0 responses, one response, 0 thoughts on, one thought on, leave a reply, join the discussion,
		kommentare, kommentar, 0 gedanken zu, 0 antworten, commentaires, commentaire, comentarios, comentario, comentários, commenti, reacties,
		komentarze, komentarzy, komentáře, kommentarer, комментарии, комментариев, комментарий, коментарі, σχόλια, yorumlar, komentar, bình luận,
		التعليقات, 评论, 評論, 留言, コメント, 댓글`,
	ofAppeal: `subscribe, newsletter, sign up, follow us, click here, share this, share on, log in, cookies, privacy policy, advertisement,
		affiliate, donate, abonnieren, folgen sie uns, folge uns, hier klicken, teilen, anmelden, datenschutzerklärung, anzeige, werbung, spenden,
		abonnez vous, suivez nous, partager, publicité, suscríbete, síguenos, compartir, publicidad, assine, compartilhe, publicidade, iscriviti,
		condividi, pubblicità, udostępnij, reklama, подписывайтесь, подпишитесь, поделиться, реклама, 关注我们, 分享到, 扫码, 扫一扫, 广告, 登录, シェア, 구독`,
	ofCredit: `©, photo, getty images, shutterstock, credit, image source, posted by, posted on, posted in, written by, published, last updated,
		min read, filed under, tagged, foto, bild, quelle, veröffentlicht, aktualisiert, schlagwörter, publié, mis à jour, publicado, actualizado,
		pubblicato, fot, źródło, фото, источник, опубликовано, πηγή, 责任编辑, 编辑, 来源, 发表于, 发布时间, 作者, 原标题, 写真, 사진`,
}
