// Uses the app of "warcmill serve" as a reader would, and fails at the first thing that is wrong.
// usage: node serve.js CHROMIUM APP_URL OTHER_SITE_URL WARCMILL
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { chromium } from "playwright-core";

const [executablePath, baseURL, otherSite, warcmill] = process.argv.slice(2);

const browser = await chromium.launch({
  executablePath,
  args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
try {
  await inTab({ javaScriptEnabled: false }, searchAndRead);
  await inTab({}, useKeyboard);
  await inTab({}, readActiveMarkup);
  await inTab({}, comeFromOtherSite);
  await inTab({ viewport: { width: 320, height: 600 }, colorScheme: "dark" }, fitPhone);
  await inTab({ viewport: { width: 800, height: 150 } }, watchRun);
} finally {
  await browser.close();
}

async function inTab(options, use) {
  const tab = await browser.newPage({ baseURL, ...options });
  tab.setDefaultTimeout(120_000);
  const complaints = [];
  tab.on("console", (message) => {
    if (message.text().includes("Content Security Policy") && message.text().includes("'self'")) {
      complaints.push(message.text());
    }
  });
  await use(tab);
  assert.deepEqual(complaints, [], "the policy blocks a part of the app itself");
  await tab.close();
}

async function follow(tab, act) {
  await Promise.all([tab.waitForEvent("load"), act()]);
}

async function click(tab, role, name) {
  await follow(tab, () => tab.getByRole(role, { name, exact: true }).click());
}

async function searchAndRead(tab) {
  await tab.goto("/");
  await tab.getByLabel("Search index").fill("RYE");
  await click(tab, "button", "Search");
  assert.equal(await tab.innerText("#total"), "26 hits, showing 1 to 10");
  assert.equal(await tab.locator("#hits mark").first().innerText(), "rye");
  const first = await tab.locator("#hits h2").allInnerTexts();
  await click(tab, "link", "Next");
  assert.equal(await tab.innerText("#total"), "26 hits, showing 11 to 20");
  assert.equal(new Set([...first, ...(await tab.locator("#hits h2").allInnerTexts())]).size, 20);

  await tab.click("summary");
  await tab.getByLabel("Until").fill("last May");
  await click(tab, "button", "Apply");
  assert.equal(await tab.innerText("#problem h2"), "That is no date");
  await tab.getByLabel("Until").fill("2024");
  await tab.getByLabel(/^Site/).fill("brot.test");
  await tab.getByLabel(/^Language/).selectOption("deu");
  await click(tab, "button", "Apply");
  assert.equal(await tab.innerText("#total b"), "1 hit");

  await click(tab, "link", "Brot");
  assert.match(await tab.innerText("#text"), /Roggen heißt/);
  await click(tab, "link", "Headers");
  assert.match(await tab.innerText("#http"), /X-Oven\s+hot/);
  await click(tab, "link", "HTML");
  assert.match(await tab.frameLocator("#archived").locator("p").innerText(), /Roggen heißt/);
}

async function useKeyboard(tab) {
  const focused = () => tab.evaluate(() => document.activeElement.id || document.activeElement.name);
  await tab.goto("/dirs/index/search?q=rye");
  await tab.keyboard.press("Tab");
  assert.equal(await focused(), "skip");
  assert.equal(await tab.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "solid");
  await tab.keyboard.press("Enter");
  assert.equal(await focused(), "main");
  await tab.keyboard.press("/");
  await tab.keyboard.type("site:bread.test/7");
  await follow(tab, () => tab.keyboard.press("Enter"));
  assert.deepEqual(await tab.locator("#hits h2").allInnerTexts(), ["Loaf 7"]);
}

async function linksOf(tab, query) {
  await tab.goto("/dirs/index/search?q=" + query);
  return tab.locator("#hits h2 a").evaluateAll((links) => links.map((a) => a.href));
}

async function readActiveMarkup(tab) {
  const isOnlyText = async () => assert.equal(await tab.locator("body :is(img, script, link, style, object, video)").count(), 0, tab.url());
  const links = await linksOf(tab, "lively");
  assert.equal(links.length, 2);
  assert.match(await tab.innerText("#hits"), /<img src=/);
  await isOnlyText();
  for (const address of ["/dirs/text/rows", "/dirs/text/row?number=27", links[0] + "&show=headers", links[0] + "&show=captures", ...links]) {
    assert.ok((await tab.goto(address)).ok(), address);
    await isOnlyText();
  }
  for (const link of links) {
    await tab.goto(link + "&show=html");
    const frame = tab.frames()[1];
    const addresses = [tab.url(), frame.url()];
    for (const target of ["#link", "#own", "#submit"]) {
      await frame.click(target);
    }
    // The page asks for a refresh after one second.
    await tab.waitForTimeout(1500);
    assert.deepEqual(tab.frames().map((f) => f.url()), addresses);
    assert.equal(await frame.innerText("h1"), "Lively");
    assert.deepEqual(await frame.evaluate(() => [origin, getComputedStyle(document.querySelector("h1")).color]), ["null", "rgb(1, 2, 3)"]);
    await tab.goto(addresses[1]);
    assert.equal(await tab.locator("#archived").count(), 1, "the HTML is shown outside its frame");
  }
}

async function comeFromOtherSite(tab) {
  await tab.goto(otherSite, { waitUntil: "domcontentloaded" });
  await tab.waitForURL(/refresh$/);
  await tab.evaluate((address) => { location.href = address; }, baseURL + "dirs/index/search?q=rye");
  assert.equal(await tab.innerText("#problem h2"), "Another site has sent you here");
  await click(tab, "link", "Go to the start page");
  assert.equal(await tab.locator(".dir").count(), 3);
}

async function fitPhone(tab) {
  const [long] = await linksOf(tab, "خبز");
  const panels = ["text", "html", "headers", "captures"].map((panel) => long + "&show=" + panel);
  const lists = [tab.url(), "/", "/dirs/index/search?q=rye&lang=en&limit=1&page=9", "/dirs/text/rows", "/dirs/text/row?number=29", "/dirs/text/report"];
  for (const address of [...panels, ...lists]) {
    assert.ok((await tab.goto(address)).ok(), address);
    const excess = await tab.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
    assert.ok(excess <= 0, `${address.slice(0, 40)}…${address.slice(-20)} is ${excess} pixels too wide`);
  }
}

async function watchRun(tab) {
  await tab.goto("/dirs/words/report");
  assert.equal(await tab.innerText("#completeness h2"), "Incomplete");
  await tab.getByRole("link", { name: "Rows" }).focus();
  // Sections will appear above this one, which is to stay where the reader has it.
  await tab.evaluate(() => document.getElementById("recipe").scrollIntoView());
  const place = async () => Math.round((await tab.locator("#recipe").boundingBox()).y);
  const before = await place();
  execFileSync(warcmill, ["run", "words", "in.warc.gz", "-o", "words", "-q"], { cwd: dirname(warcmill) });
  await tab.locator("body:not([data-live]) #top").waitFor();
  assert.equal(await tab.innerText("#completeness h2"), "Complete");
  assert.equal(await tab.evaluate(() => document.activeElement.textContent), "Rows");
  const moved = (await place()) - before;
  assert.ok(Math.abs(moved) <= 2, `the reader's place has moved by ${moved} pixels, from ${before}`);

  let requests = 0;
  tab.on("request", () => requests++);
  await tab.waitForTimeout(3000);
  assert.equal(requests, 0, "the page goes on refreshing");
}
