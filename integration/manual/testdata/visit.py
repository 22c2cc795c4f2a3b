"""Uses the example's page in Chromium, and prints what it saw as JSON."""

import json
import sys

from playwright.sync_api import Page, expect, sync_playwright

chromium, url, hostile, screenshots = sys.argv[1:]
seen: dict[str, object] = {}
problems: list[str] = []
searches: list[str] = []


def ask(page: Page, text: str, typed: bool = False) -> None:
    page.get_by_role("searchbox").clear()
    with page.expect_response(lambda response: (response.request.post_data_json or {}).get("text") == text):
        if typed:
            page.keyboard.type(text, delay=10)
        else:
            page.keyboard.insert_text(text)
    page.locator("#status:not(:empty)").wait_for()


def open_first(page: Page) -> None:
    with page.expect_response("**/click"):
        page.locator("summary").first.click()


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
    page = browser.new_page(viewport={"width": 720, "height": 520})
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append("a script ran"), dialog.dismiss()))
    page.on("request", lambda request: request.url.endswith("/suggest") and searches.append(request.url))
    page.goto(url)

    ask(page, "I think this order was paid with a stolen card", typed=True)
    open_first(page)
    page.locator("summary").first.click(click_count=2)
    seen["searches"] = len(searches)
    seen["suggestions"] = page.locator("summary").all_text_contents()
    seen["answer"] = page.locator("details p").first.inner_text()
    seen["link"] = page.get_by_role("link").get_attribute("href")
    page.evaluate("getSelection().removeAllRanges()")
    page.screenshot(path=f"{screenshots}/similar-questions.png")

    page.set_viewport_size({"width": 360, "height": 640})
    ask(page, hostile)
    open_first(page)
    first = page.locator("details").first
    seen["hostile"] = first.locator("summary, p").all_text_contents()
    seen["hostile_links"] = first.locator("a").count()
    seen["foreign"] = page.locator("main :is(b, img, script)").count()
    seen["overflow"] = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    page.screenshot(path=f"{screenshots}/markup.png")

    ask(page, "the migration of arctic terns")
    seen["nothing"] = page.get_by_role("status").inner_text()
    page.route("**/suggest", lambda route: route.fulfill(status=503))
    ask(page, "is anyone there?")
    expect(page.locator("li")).to_have_count(0)
    seen["unavailable"] = page.get_by_role("status").inner_text()

    seen["statuses"] = [
        page.request.post(url + path, form=form).status
        for path, form in [
            ("/click", {"queryId": "=1+1", "uuid": "x"}),
            ("/suggest", {"other": "x"}),
            ("/suggest", {"text": "x" * 20_000}),
        ]
    ]
    browser.close()

print(json.dumps(seen | {"problems": problems}))
