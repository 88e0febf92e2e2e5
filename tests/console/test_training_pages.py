"""The training form, a training's results, and the comparison of versions."""

import csv
import io
import secrets
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.console.conftest import FIREFOX

pytestmark = pytest.mark.xdist_group("console-training")

HEADLINES = Path(__file__).parents[2] / "examples" / "headlines.csv"
COLUMNS = {"text": "headline", "label": "verdict"}
SLIP = 1


@pytest.fixture(scope="module")
def rows():
    with HEADLINES.open(encoding="utf-8") as file:
        rows = [
            {"headline": text, "verdict": label, "second": label, "group": str(number)}
            for number, (text, label) in enumerate(list(csv.reader(file))[1:])
        ]
    rows[SLIP]["verdict"] = "informative"
    return rows


@pytest.fixture(scope="module")
def job(api, rows):
    return api.train("informativeness", rows, columns=COLUMNS, features=["ngrams"], seed=7)


def chosen(console, *labels):
    return [console.field(label).input_value() for label in labels]


def test_a_new_version_starts_from_the_last_ones_dataset_columns_and_options(
    console, api, rows, job
):
    newer = api.upload(rows[:20])
    console.open_as_admin(f"models/{job['name']}")
    console.follow("Train a new version")
    fields = ("Name", "text", "label", "Seed")
    assert chosen(console, "Dataset") == [job["dataset"]]
    assert chosen(console, *fields) == [job["name"], "headline", "verdict", "7"]
    console.field("label").select_option("second")
    console.field("Dataset").select_option(newer)
    console.field("Method").select_option("wiener")
    assert chosen(console, *fields) == [job["name"], "headline", "second", "7"]


@pytest.mark.skipif(bool(FIREFOX), reason="Playwright cannot drop a reply in Firefox.")
def test_the_form_refuses_in_plain_words_and_a_lost_reply_makes_no_second_job(console, api, job):
    name = f"my-{secrets.token_hex(3)}"
    files = {"file": ("test set.csv", "title,verdict\nA title,informative")}
    other = api.ask("POST", "/v1/admin/datasets", 201, files=files)["id"]
    console.open_as_admin(f"train?from={job['model']}")
    console.field("Name").fill("My headlines")
    console.press("Start training")
    expect(console.alert).to_contain_text('Try "My-headlines"')
    console.field("Name").fill(name)
    console.field("Validation dataset").select_option(other)
    console.press("Start training")
    expect(console.alert).to_contain_text('test set.csv, has no column "headline"')
    console.field("Validation dataset").select_option("")
    assert chosen(console, "group (optional)") == ["group"]
    console.field("group (optional)").select_option(label="None")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    console.page.route("**/admin/jobs", lose_the_reply, times=1)
    console.press("Start training")
    expect(console.alert).to_contain_text("cannot be reached")
    console.press("Start training")
    expect(console.title).to_contain_text(name)
    [made] = [own for own in api.ask("GET", "/v1/admin/jobs")["data"] if own["name"] == name]
    assert made["options"]["columns"] == COLUMNS | {"group": None}


def test_a_validation_dataset_is_offered_only_where_it_is_used(console, job):
    console.open_as_admin("train")
    for task, is_used in (("collection", False), ("lexicon", True), ("authorship", False)):
        console.field("Task").select_option(task)
        assert console.field("Validation dataset").is_visible() == is_used


def test_a_training_shows_its_pictures_thresholds_and_mistakes(console, rows, job):
    metrics = job["metrics"]
    console.open_as_admin(f"jobs/{job['id']}")
    counts = [str(count) for row in metrics["confusion"]["matrix"] for count in row if count]
    assert [
        text for text in console.picture("confusion.svg").itertext() if text.isdigit()
    ] == counts
    dots = console.picture("calibration.svg").findall(".//{*}circle")
    assert len(dots) == len(metrics["calibration"]["bins"])

    console.field("Label").select_option("uninformative")
    for step in (0, 8):
        console.field("Threshold").fill(str(step))
        for name in ("precision", "recall"):
            shown = console.fact(name.title()).locator(".bar").text_content()
            measured = metrics["thresholds"]["uninformative"][step][name]
            assert float(shown.strip("%")) == pytest.approx(100 * measured, abs=0.051)

    slip = [str(SLIP + 1), rows[SLIP]["headline"], "informative", "uninformative"]
    assert slip in [row[:4] for row in console.table("Mistakes")]
    saved = io.BytesIO(console.saved("Save the mistakes").read_bytes())
    header, *mistakes = openpyxl.load_workbook(saved).active.values
    wrong = metrics["rows"] - sum(metrics["confusion"]["matrix"][at][at] for at in (0, 1))
    assert [row[header.index("correct")] for row in mistakes] == [False] * wrong


def test_a_dataset_is_scored_with_a_trained_model_at_a_threshold(console, job):
    console.open_as_admin(f"datasets/{job['dataset']}")
    console.field("Model").select_option(job["model"])
    console.field("Label").select_option("uninformative")
    console.field("Its threshold, in %").fill("0")
    console.press("Score every row")
    assert {row[5] for row in console.table("Answers")} == {"uninformative"}
    assert console.fact("Model").text_content() == job["model"]


def test_versions_are_compared_like_with_like_and_overlap_is_named(console, api, rows, job):
    cut = api.upload([*rows[:12], rows[0] | {"headline": "A headline that is new"}])
    body = {"model": "informativeness", "dataset": cut, "columns": COLUMNS | {"label": "second"}}
    starter = api.wait(api.ask("POST", "/v1/admin/evaluations", 202, json=body)["id"])["model"]
    console.open_as_admin(f"models/{job['name']}")
    console.field("Dataset").select_option(cut)
    console.press("Compare")
    compared = console.main.get_by_role("group", name="Comparison").get_by_role("link")
    expect(compared).to_have_text([job["model"]])
    expect(console.main).to_contain_text(f"other columns, and so left out: {starter}")
    expect(console.main).to_contain_text(f"{job['model']} was trained on 12 of these 13 rows")
    console.field("label").select_option("second")
    expect(compared).to_have_text([starter])


@pytest.mark.parametrize(
    ("target", "cells", "heading"),
    [("score", (1, 5), "Score: "), ("labels", ("news", "bait;list"), "news")],
)
def test_models_of_scores_and_of_tags_are_shown_and_tried(
    console, api, rows, target, cells, heading
):
    own = [{"text": row["headline"], target: cells[row["second"] != "informative"]} for row in rows]
    own[SLIP][target] = cells[0]
    job = api.train("informativeness", own, features=["ngrams"])
    console.open_as_admin(f"jobs/{job['id']}")
    assert rows[SLIP]["headline"] in [row[1] for row in console.table("Mistakes")]
    console.follow(f"Try {job['model']}")
    expect(console.main.locator("h2").first).to_contain_text(heading)
    assert console.main.locator("mark").count() > 0
