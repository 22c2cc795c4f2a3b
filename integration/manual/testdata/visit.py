"""Uses the example's page in Chromium, and prints what it saw as JSON."""

import json
import re
import sys

from playwright.sync_api import Page, expect, sync_playwright

chromium, url, hostile, screenshots = sys.argv[1:]
seen: dict[str, object] = {}
problems: list[str] = []
query_ids: list[str] = []
expect.set_options(timeout=120_000)


def ask(page: Page, text: str) -> None:
    page.get_by_role("searchbox").clear()
    page.keyboard.insert_text(text)
    expect(page.get_by_role("status")).to_contain_text(re.compile("looks like|no close match|is down"))


def titles(page: Page, kind: str) -> list[str]:
    return page.locator(f"#{kind} .title").all_text_contents()


def open_first(page: Page) -> None:
    with page.expect_response("**/click"):
        page.locator("summary").first.click()


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
    page = browser.new_page(viewport={"width": 720, "height": 480})
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append("a script ran"), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.endswith("/suggest") and query_ids.append(sent.post_data_json["queryId"]))
    page.clock.install()
    page.goto(url)

    ask(page, "I want a")
    with page.expect_response("**/suggest"):
        page.keyboard.insert_text(" bigger plan")
    expect(page.locator("#sure .title").first).to_have_text("How do I upgrade my plan?")
    seen["suggestions"] = titles(page, "sure") + titles(page, "weak")
    seen["passage"] = page.locator(".passage").first.inner_text()
    page.screenshot(path=f"{screenshots}/similar-questions.png")

    open_first(page)
    page.locator("summary").first.click(click_count=2)
    page.get_by_role("searchbox").press("End")
    page.keyboard.press("Space")
    page.clock.run_for(1000)
    seen["marked"] = page.locator("details[open] mark").inner_text()
    seen["answer"] = page.locator("details[open] p").inner_text()
    seen["link"] = page.get_by_role("link").get_attribute("href")
    seen["query_ids"] = query_ids.copy()

    weak = []
    for text in ["refund", "I think this order was paid with a stolen card", "printer only feeds empty white stickers"]:
        ask(page, text)
        expect(page.locator("li").first).to_be_visible()
        weak += titles(page, "weak")
    seen["weak"] = weak

    page.set_viewport_size({"width": 360, "height": 640})
    ask(page, hostile)
    open_first(page)
    first = page.locator("details").first
    seen["hostile"] = first.locator(".title, p").all_text_contents()
    seen["hostile_links"] = first.locator("a").count()
    seen["foreign"] = page.locator("main :is(b, img, script)").count()
    seen["overflow"] = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    page.screenshot(path=f"{screenshots}/markup.png")

    ask(page, "the migration of arctic terns")
    seen["unrelated"] = titles(page, "sure")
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
