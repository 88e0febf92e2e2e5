import os
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import eventually

# The program of a Firefox, to run the tests in it.
FIREFOX = os.environ.get("CONSOLE_FIREFOX")
# Only keeps a broken run from hanging.
PATIENCE_MILLISECONDS = 120_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)

IS_SETTLED = """() => {
  const shown = document.querySelector("header nav [aria-current]");
  const busy = document.querySelector("[aria-busy=true], [aria-disabled=true]");
  return location.hash.startsWith(shown?.hash) && !busy;
}"""
DROP = """(element, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of files)
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
PASTE = """(field, text) => {
  field.value = text;
  field.dispatchEvent(new InputEvent("input", { bubbles: true }));
}"""
REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) => {
  console.error(`${event.violatedDirective} blocked ${event.blockedURI}`);
});
"""


class Console:
    """A tab, and the steps that a person takes in it."""

    def __init__(self, page, api, downloads):
        self.page, self.api, self.main = page, api, page.get_by_role("main")
        self.downloads = downloads

    def open(self, path):
        earlier = self.page.query_selector("h1")
        self.page.goto(f"{self.api.url}/#/{path}")
        if earlier:
            earlier.wait_for_element_state("hidden")
        self.settle()

    def settle(self):
        """Wait until the page that the address names has loaded and answered."""
        self.page.wait_for_function(IS_SETTLED, polling=10)

    def sign_in(self, key=None):
        self.field("Key").fill(key or self.api.key)
        self.press("Sign in")

    def open_as_admin(self, path):
        # Firefox also runs it on the empty first page, which has no storage.
        remember = f"sessionStorage.setItem('lexigraph-key', '{self.api.key}')"
        self.page.add_init_script(f"if (location.host) {remember}")
        self.open(path)

    def field(self, label):
        return self.main.get_by_label(label, exact=True)

    def paste(self, label, text):
        """For a long text, which `fill` would type into Firefox key by key."""
        self.field(label).evaluate(PASTE, text)

    def button(self, name):
        return self.main.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()
        self.settle()

    def follow(self, name):
        earlier = self.page.query_selector("h1")
        self.page.get_by_role("link", name=name, exact=True).first.click()
        earlier.wait_for_element_state("hidden")
        self.settle()

    def unfold(self, summary):
        self.main.locator("summary", has_text=summary).first.click()

    def drop(self, target, files):
        """Drop files, given as their contents by name."""
        contents = [c.encode() if isinstance(c, str) else c for c in files.values()]
        target.evaluate(DROP, list(map(list, zip(files, map(list, contents), strict=True))))
        self.settle()

    def choose(self, label, files, within=None):
        chosen = [{"name": n, "mimeType": "text/plain", "buffer": c} for n, c in files.items()]
        (within or self.main).get_by_label(label).set_input_files(chosen)
        self.settle()

    def saved(self, button, within=None):
        """Press a button, and give the path of the file that it saves."""
        # Playwright is not told of a download in Firefox, so the folder is watched.
        earlier = set(self.downloads.iterdir())

        def finished():
            new = set(self.downloads.iterdir()) - earlier
            whole = (path for path in new if path.suffix not in (".crdownload", ".part"))
            return next((path for path in whole if path.stat().st_size), None)

        (within or self.main).get_by_role("button", name=button, exact=True).click()
        return eventually(finished)

    def picture(self, filename):
        """Save a picture, and give its root element."""
        figure = self.main.get_by_role("figure", name=filename)
        assert figure.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)")
        return ElementTree.parse(self.saved("Save as SVG", figure)).getroot()

    @property
    def title(self):
        return self.main.get_by_role("heading", level=1)

    @property
    def alert(self):
        return self.main.get_by_role("alert")

    @property
    def shown_id(self):
        return self.page.url.rpartition("/")[2]

    def table(self, label):
        """Give the texts of the cells below the header, row by row."""
        rows = self.main.get_by_role("group", name=label, exact=True).locator("tbody tr")
        expect(rows.first).to_be_attached()
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")

    def fact(self, name):
        return self.main.locator(f"dt:text-is('{name}') + dd").first

    def overflow(self):
        return self.page.evaluate("document.documentElement.scrollWidth - innerWidth")


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


# Playwright keeps an event loop running in this thread, which other folders' tests must not meet.
@pytest.fixture(scope="package")
def browser(downloads):
    with sync_playwright() as playwright:
        if FIREFOX:
            # This channel speaks WebDriver BiDi, and so needs no patched build.
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=FIREFOX, downloads_path=downloads
            )
        else:
            chromium = shutil.which("chromium") or shutil.which("chromium-browser")
            assert chromium, "chromium is not installed; scripts/test installs it"
            yield playwright.chromium.launch(
                executable_path=chromium, args=["--disable-gpu"], downloads_path=downloads
            )


@pytest.fixture
def console(browser, api, downloads):
    """Fails its test on a script's error, a breach of the policy, or a request to another host."""
    faults, own = [], (f"{api.url}/", f"blob:{api.url}/")
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    page.add_init_script(REPORT_VIOLATIONS)

    def logged(message):
        # The browser logs each refusal by the API, which is the page's to show.
        if message.type == "error" and "/v1/" not in message.location["url"]:
            faults.append(message.text)

    def asked(dialog):
        if dialog.type != "confirm":
            faults.append(f"a script ran: {dialog.message}")
        dialog.accept()

    page.on("console", logged)
    page.on("dialog", asked)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield Console(page, api, downloads)
    page.close()
    assert not faults
