import csv
import secrets
from pathlib import Path

from playwright.sync_api import expect

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPT, IMAGE = "<script>alert(1)</script>", "]]><img src=x onerror=alert(1)>"


def test_admin_pages_ask_for_a_key_and_say_why_one_is_refused(console, api):
    weak = api.ask("POST", "/v1/admin/keys", 201, json={"name": "console", "scope": "inference"})
    console.open("models")
    expect(console.title).to_have_text("Sign in")
    console.sign_in("не тот ключ")
    expect(console.alert).to_contain_text("key")
    console.sign_in(weak["key"])
    expect(console.alert).to_contain_text('scope "admin"')
    console.sign_in()
    first = api.ask("GET", "/v1/models")["data"][0]
    assert console.table("models")[0][:2] == [first["name"], first["task"]]

    console.page.get_by_role("button", name="Sign out").click()
    expect(console.title).to_have_text("Sign in")
    assert console.page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_a_key_is_made_for_one_model_shown_once_and_revoked(console, api):
    name = f"{IMAGE} {secrets.token_hex(3)}"
    console.open_as_admin("keys")
    console.field("Name").fill(name)
    console.field("words").check()
    console.press("Make a key")
    headers = {"Authorization": f"Bearer {console.field('New key').input_value()}"}
    assert [m["name"] for m in api.ask("GET", "/v1/models", headers=headers)["data"]] == ["words"]
    console.follow("Keys")
    assert console.table("keys")[0][:4] == [name, "Revoke", "Ask models", "words"]
    assert console.field("New key").count() == 0
    console.main.get_by_role("row", name=name).get_by_role("button", name="Revoke").click()
    expect(console.main).not_to_contain_text(name)
    api.ask("GET", "/v1/models", 401, headers=headers)


def test_from_a_dropped_file_to_a_rollback_with_markup_for_names(console, api):
    page, name = console.page, f"news-{secrets.token_hex(3)}"
    with (EXAMPLES / "headlines.csv").open(encoding="utf-8") as file:
        rows = [
            (row["text"], SCRIPT if row["label"] == "informative" else IMAGE)
            for row in csv.DictReader(file)
        ]
    content = "\n".join(map("\t".join, [("<b>headline", "label"), *rows]))
    filename = f"{IMAGE}.tsv"

    console.open_as_admin("datasets")
    console.drop(console.main.locator(".drop"), {filename: content})
    expect(console.title).to_have_text(filename)
    assert console.table("Preview")[:2] == [["1", *rows[0]], ["2", *rows[1]]]

    console.main.get_by_role("link", name="Train on it").click()
    console.field("Task").select_option("informativeness")
    console.field("text").select_option("<b>headline")
    console.field("Name").fill(name)
    console.unfold("Options")
    console.field("Seed").fill("7")
    console.field("Balance").select_option("false")
    console.field("Vectors").fill("no-such-vectors")
    console.press("Start training")
    expect(console.alert).to_contain_text("no-such-vectors")
    console.field("Vectors").fill("vectors")
    console.field("ngrams").check()
    console.press("Start training")
    expect(console.main.get_by_role("status")).to_have_text("succeeded")
    job = api.job(page.url.rpartition("/")[2])
    columns = {"text": "<b>headline", "label": "label"}
    chosen = {"seed": 7, "balance": False, "features": ["ngrams"]}
    assert job["options"] | chosen | {"columns": columns} == job["options"]
    console.unfold("Confusion")
    assert {row[0] for row in console.table("Confusion")} == {SCRIPT, IMAGE}
    assert SCRIPT in console.picture("confusion.svg").itertext()

    console.main.get_by_role("link", name=f"Try {name}@1").click()
    expect(console.main.get_by_role("status")).to_have_text(f"Answered by {name}@1")
    assert set(console.main.locator("h2").all_text_contents()) <= {SCRIPT, IMAGE}

    options = job["options"] | {"features": ["style"]}
    api.train("informativeness", job["dataset"], name=name, **options)
    console.open(f"models/{name}")
    console.field("Dataset").select_option(job["dataset"])
    console.field("text").select_option("<b>headline")
    console.press("Compare")
    shown = {row[0]: row[1:] for row in console.table("Comparison")}
    versions = api.ask("GET", f"/v1/models/{name}")["versions"]
    measured = [round(version["evaluations"][0]["metrics"]["accuracy"], 4) for version in versions]
    assert list(map(float, shown["Accuracy"])) == measured[::-1]
    expect(console.main.get_by_text(f"{name}@1 was trained on these very rows")).to_be_visible()

    for label, served in (("Promote 2", 2), ("Roll back to 1", 1)):
        console.press(label)
        assert api.ask("GET", f"/v1/models/{name}")["aliases"] == {"default": served}

    page.set_viewport_size({"width": 320, "height": 640})
    dataset = f"datasets/{job['dataset']}"
    for path in ("models", f"models/{name}", "jobs", f"jobs/{job['id']}", "keys", dataset):
        console.open(path)
        assert console.overflow() <= 0, path
        assert console.main.locator("script, img:not([src^=blob]), b").count() == 0


def test_every_method_gets_a_form_with_all_its_options(console, api):
    api.upload([{"text": "A row to choose."}])
    console.page.set_viewport_size({"width": 320, "height": 640})
    console.open_as_admin("train")
    options = console.main.locator("details").locator(".field > label, legend")
    for task in api.ask("GET", "/v1/admin/tasks")["data"]:
        console.field("Task").select_option(task["name"])
        for method in task["methods"]:
            console.field("Method").select_option(method["name"])
            shown = {label.lower().replace(" ", "_") for label in options.all_text_contents()}
            assert shown == method["options"]["properties"].keys() - {"columns"}
            assert console.field("Dataset").count() == bool(method["columns"])
            console.main.locator("details").evaluate("details => (details.open = true)")
            assert console.overflow() <= 0


def test_a_batch_is_found_by_paging_back_and_its_output_is_saved(console, api):
    body = {"operation": "words/similar", "dataset": api.upload([{"word": "recieve"}])}
    job = api.wait(api.ask("POST", "/v1/admin/batches", 202, json=body)["id"])["id"]
    console.open_as_admin("jobs?offset=1")
    link = console.main.locator(f"a[href$='{job}']")
    assert link.count() == 0
    console.main.get_by_role("link", name="Previous").click()
    link.click()
    expected = api.get(f"/v1/admin/jobs/{job}/output", params={"format": "csv"}).content
    assert console.saved("Save as .csv").read_bytes() == expected


def test_a_running_job_is_linked_drawn_followed_through_an_outage_and_cancelled(console, api):
    rows = [{"text": line} for line in (EXAMPLES / "story.txt").read_text("utf-8").splitlines()]
    dataset = api.upload(rows)
    job = api.submit("words", dataset, "dense", steps=1_000_000)
    try:
        console.open_as_admin(f"datasets/{dataset}")
        console.press("Delete")
        console.page.route("**/events", lambda route: route.abort())
        console.follow(job)
        expect(console.main.locator("hgroup")).to_contain_text(job)
        assert console.fact("Dataset").get_by_role("link").get_attribute("href").endswith(dataset)
        expect(console.alert).to_contain_text("cannot be reached")
        console.page.unroute("**/events")
        expect(console.alert).to_have_count(0)
        curve = console.main.get_by_role("img", name="Loss by progress")
        expect(curve.locator("path[d*=L]")).to_be_attached()
        console.button("Cancel").click()
        expect(console.main.get_by_role("status")).to_have_text("cancelled")
        console.press("Delete the job")
        api.ask("GET", f"/v1/admin/jobs/{job}", 404)
    finally:
        api.post(f"/v1/admin/jobs/{job}/cancel")
