"""The commands against a real server."""

import csv
import json
import socket
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

from lexigraph.cli import app
from tests.authorship import writers
from tests.uploads.samples import as_csv, as_workbook

STORY = (
    "The ferry left at dawn, and nobody on the pier waved. Gulls followed it past the lighthouse. "
    "By noon the island was a grey line; by evening it was gone, and the captain slept. "
) * 12
NEWS = [
    [f"{who} {what}", label]
    for who in ("Bank", "Council", "Court", "Union", "Ministry", "Airline", "Club", "School")
    for what, label in [
        ("publishes its annual report", "news"),
        ("raises prices by 4% in March", "news"),
        ("did a thing you will never believe", "=bait"),
        ("has ten secrets that will shock you", "=bait"),
    ]
]


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def sheet(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_every_command_shows_an_example(lexigraph):
    for name, command in get_command(app).commands.items():
        assert f"lexigraph {name}" in command.help
    assert "news.xlsx" in lexigraph("train", "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "route", "body"),
    [
        (["similar", "recieve", "--limit=3"], "words/similar", {"words": ["recieve"], "limit": 3}),
        (
            ["correct", "readthis", "ice craem"],
            "words/correct",
            {"texts": ["readthis", "ice craem"]},
        ),
        (["segment", "walking"], "patterns/segment", {"words": ["walking"]}),
        (["trace", "walking"], "patterns/trace", {"words": ["walking"]}),
        (["score", "furious", "?"], "lexicon/score", {"words": ["furious", "?"]}),
        (
            ["analyze", "Not bad", "? !", "--explain"],
            "lexicon/analyze",
            {"texts": ["Not bad", "? !"]},
        ),
        (["expand", "danger", "--limit=3"], "lexicon/expand", {"state": "danger", "limit": 3}),
        (["wiener", STORY, "? !"], "wiener/features", {"texts": [STORY, "? !"]}),
        (
            ["classify", "Rates rise", "? !", "--explain"],
            "informativeness/classify",
            {"texts": ["Rates rise", "? !"], "explain": True},
        ),
        (
            ["verify", STORY, STORY.lower(), "--explain"],
            "authorship/verify",
            {"pairs": [{"known": [STORY], "questioned": STORY.lower()}], "explain": True},
        ),
        (["cluster", STORY, STORY, "? !"], "authorship/cluster", {"texts": [STORY, STORY, "? !"]}),
    ],
)
def test_a_command_gives_its_routes_reply_as_json_a_table_or_a_file(
    lexigraph, api, arguments, route, body
):
    reply = api.post(f"/v1/{route}", json=body).raise_for_status().json()
    assert json.loads(lexigraph(*arguments, "--json").stdout) == reply
    assert len(lexigraph(*arguments).stdout.splitlines()) > 1
    lexigraph(*arguments, "-o", "out.csv")
    lexigraph(*arguments, "-o", "out.jsonl")
    assert len(sheet("out.csv")) == Path("out.jsonl").read_bytes().count(b"\n") > 0


def test_vectors_decode_from_a_pipe_or_a_file(lexigraph):
    piped = lexigraph("--json", "encode", input="\ufeffhello\r\n\r\n привет\r\n").stdout
    lexigraph("encode", "hello", "привет", "-o", "vectors.npz")
    for result in (lexigraph("decode", input=piped), lexigraph("decode", "vectors.npz")):
        assert [line.split()[0] for line in result.stdout.splitlines()[1:]] == ["hello", "привет"]


def test_a_folders_features_export_as_csv_and_npz(lexigraph, client):
    write({"texts/good/a.txt": STORY.encode("utf-16"), "texts/poor/b.txt": "", "texts/.x": "x"})
    lexigraph("wiener", "texts", "-o", "features.csv")
    lexigraph("wiener", "texts", "-o", "features.npz")
    expected = client.wiener(STORY)["results"][0]["word_wiener"]
    good, poor = sheet("features.csv")
    assert (float(good["word_wiener"]), poor["word_wiener"]) == (pytest.approx(expected), "")
    with np.load("features.npz") as arrays:
        column = arrays["X"][:, list(arrays["columns"]).index("word_wiener")]
        np.testing.assert_allclose(column, [expected, np.nan])
        assert list(arrays["Y"]) == ["good", "poor"]


def test_each_line_gets_its_row(lexigraph, client):
    lexigraph("embed", "-o", "vectors.npz", input="One text\nAnother text\n")
    with np.load("vectors.npz") as arrays:
        expected = client.embed(["One text", "Another text"])["vectors"]
        np.testing.assert_allclose(arrays["X"], expected, atol=1e-5)
    lexigraph("classify", "-o", "labels.csv", input="Rates rise\n\nOil falls\n")
    assert [bool(row["label"]) for row in sheet("labels.csv")] == [True, False, True]


def test_evidence_is_a_table_of_its_own(lexigraph):
    printed = lexigraph("classify", "You will never believe this", "--explain").stdout
    answer, evidence = printed.split("\n\nYou will never believe this, evidence:\n")
    assert "uninformative" in answer
    assert "weight" in evidence.splitlines()[0]


def test_candidates_are_named_by_folder_or_by_file(lexigraph):
    write({"authors/ann/a.txt": STORY, "authors/bob_b.txt": STORY.upper(), "who.txt": STORY})
    reply = json.loads(lexigraph("attribute", "--candidates=authors", "who.txt", "--json").stdout)
    assert {ranked["author"] for ranked in reply["results"][0]["ranking"]} == {"ann", "bob"}
    assert reply["files"] == ["who.txt"]
    assert "probabilities.ann" in lexigraph("attribute", "--candidates=authors", "who.txt").stdout


def test_a_folder_becomes_a_collection_that_attributes_divides_and_draws(lexigraph):
    write({f"staff/{n}/{work}.txt": writers.write(n, work) for n in range(4) for work in range(2)})
    write(
        {
            "memo.txt": writers.write(2, 50),
            "joint.txt": f"{writers.write(1, 50)} {writers.write(3, 50)}",
        }
    )
    lexigraph("train", "collection", "staff", "--name", "staff")
    lexigraph("attribute", "--collection", "staff", "memo.txt", "--limit", "2", "-o", "leads.csv")
    assert [(row["author"], row["lead_1"]) for row in sheet("leads.csv")] == [("2", "2")]
    lexigraph("changes", "joint.txt", "--collection", "staff", "-o", "hands.csv")
    assert [row["author"] for row in sheet("hands.csv")] == ["1", "3"]
    lexigraph("cluster", "staff", "--matrix", "matrix.csv")
    first = sheet("matrix.csv")[0]
    assert (first[""], float(first["0/0.txt"])) == ("0/0.txt", 1)
    assert float(first["0/1.txt"]) > float(first["1/1.txt"])
    for command in "map", "changes":
        lexigraph(command, "staff/0", "memo.txt", "-o", "figure.svg")
        assert ">memo.txt<" in Path("figure.svg").read_text(encoding="utf-8")


def test_graphs_are_read_and_written(lexigraph):
    lexigraph("graph", "-o", "path.csv", input="# A path\na b\nb c 2\n")
    assert float(sheet("path.csv")[0]["wiener_index"]) == 6
    lexigraph("word-tree", STORY, "-o", "tree.svg")
    assert ">lighthouse<" in Path("tree.svg").read_text(encoding="utf-8")
    write({"letters/may.txt": STORY, "letters/june.txt": STORY.upper()})
    lexigraph("dendrogram", "letters", "-o", "authors.svg")
    assert "june.txt" in Path("authors.svg").read_text(encoding="utf-8")
    for name, mark in {"g.svg": "<svg", "g.net": "*vertices", "g.csv": "source,target"}.items():
        lexigraph("pattern-graph", "-o", name)
        assert mark in Path(name).read_text(encoding="utf-8").lower()


def test_users_text_is_neither_a_formula_nor_a_terminal_code(lexigraph):
    words = ["=1+1", "+1", "-1", "@A1", " =1", "\t=1"]
    lexigraph("encode", "-o", "words.csv", "--", *words, "well-known")
    rows = sheet("words.csv")
    assert [row["word"] for row in rows] == [*(f"'{word}" for word in words), "well-known"]
    assert min(float(cell) for name, cell in rows[0].items() if name.startswith("vector")) < 0
    assert "\\x1b[2J" in lexigraph("encode", "\x1b[2J").stdout


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["classify", "my headlines.txt"], 2, "no file or folder"),
        (["classify", "news.csv"], 2, "lexigraph batch"),
        (["wiener", "old.txt"], 2, "line 2"),
        (["wiener", "old.txt", "--encoding=klingon"], 2, "not an encoding"),
        (["encode", "a", "-o", "out.doc"], 2, ".csv"),
        (["encode", "a", "-o", "nowhere/out.csv"], 2, "no folder"),
        (["encode", "w" * 300], 2, "256"),
        (["decode", "news.csv"], 2, "no vectors"),
        (["graph", "news.csv"], 2, "Line 1"),
        (["datasets", "upload", "old.txt"], 2, "--encoding"),
        (["train", "words", "missing.csv", "--name=a"], 2, "missing.csv"),
        (["train", "words", "news.csv", "--name=a", "--option=epochs"], 2, "name=value"),
        (["tasks", "juggling"], 2, "informativeness"),
        (["promote", "words"], 2, "words@2"),
        (["jobs", "--key=wrong"], 4, "--key"),
        (["models", "show", "nobody"], 5, "nobody"),
    ],
)
def test_a_failure_has_a_message_and_an_exit_code(lexigraph, arguments, code, message):
    write({"news.csv": "text\nHello\n", "old.txt": "Hello\nПривет".encode("cp1251")})
    result = lexigraph(*arguments, code=code)
    assert message in result.stderr
    assert not result.stdout


def test_with_no_server_the_message_says_how_to_start_one(lexigraph):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"127.0.0.1:{unused.getsockname()[1]}"
        assert "lexigraph serve" in lexigraph("--url", url, "models", code=3).stderr


def test_a_failed_job_exits_with_one(lexigraph, stub):
    job = {"id": "j1", "status": "failed", "progress": 0.5, "live": {}, "message": None}
    stub.answers = [(200, job | {"error": "No memory."}, {})]
    assert "No memory." in lexigraph("jobs", "wait", "j1", "--url", stub.url, code=1).stderr


def test_a_refused_job_leaves_no_dataset_behind(lexigraph, client):
    result = lexigraph("train", "informativeness", "-", "--name=a", input="odd\nrow\n", code=2)
    assert "label" in result.stderr
    assert ["odd"] not in [dataset["columns"] for dataset in client.datasets()]


def test_a_folder_is_a_dataset(lexigraph):
    write({"letters/ann/may.txt": "Dear Bob", "letters/bob/june.txt": "Dear Ann"})
    dataset = lexigraph("datasets", "upload", "letters").stdout.strip()
    assert "letters.zip" in lexigraph("datasets").stdout
    shown = json.loads(lexigraph("datasets", "show", dataset, "--json").stdout)
    assert [row["author"] for row in shown["preview"]] == ["ann", "bob"]
    assert "Dear Bob" in lexigraph("datasets", "show", dataset).stdout
    lexigraph("datasets", "delete", dataset)
    lexigraph("datasets", "show", dataset, code=5)


def test_options_are_read_as_their_schema_says(lexigraph, client):
    Path("news.csv").write_text(as_csv([["text", "label"], *NEWS]))
    train = "train", "informativeness", "news.csv", "--name=typed", "--json"
    options = "--option=features=ngrams, style", "--option=vary=0", "--option=balance=false"
    job = json.loads(lexigraph(*train, *options).stdout)
    client.delete_model("typed")
    assert job["options"].items() >= {"vary": 0, "balance": False}.items()
    assert job["options"]["features"] == ["ngrams", "style"]
    assert 'no model "2024"' in lexigraph(*train, "--option=vectors=2024", code=5).stderr


def test_a_sentence_without_spaces_is_not_a_mistyped_name(lexigraph, client):
    text = "央行今天宣布加息"
    assert json.loads(lexigraph("classify", text, "--json").stdout) == client.classify(text)
    lexigraph("classify", "新闻.txt", code=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["batch", "words/encode", "id1", "-o", "missing/a.csv"], "no folder"),
        (["classify", "Rates rise", "-o", "missing/a.csv"], "no folder"),
        (["word-tree", "Rates rise", "-o", "tree.png"], ".svg"),
    ],
)
def test_a_bad_output_is_refused_before_any_request(lexigraph, stub, arguments, message):
    assert message in lexigraph(*arguments, "--url", stub.url, code=2).stderr
    assert not stub.requests


def test_keys_and_tasks_are_listed(lexigraph):
    key = lexigraph("keys", "create", "cli-test").stdout.strip()
    lexigraph("jobs", "--key", key, code=4)
    listing = lexigraph("keys", "list").stdout
    assert "cli-test" in listing
    assert key not in listing
    assert len(lexigraph("audit", "--limit=1").stdout.splitlines()) == 2
    assert "stylometric" in lexigraph("tasks").stdout
    assert "max_seconds" in lexigraph("tasks", "words").stdout


def test_a_model_from_training_to_deletion(lexigraph, client):
    untidy = [[text, label.upper() + " " if "Club" in text else label] for text, label in NEWS]
    messy = as_csv([["March"], [], ["Headline ", "LABEL"], *untidy], ";", "\r\n")
    write({"news.xlsx": as_workbook([["text", "label"], *NEWS]), "messy.csv": "\ufeff" + messy})
    train = ("train", "informativeness", "--name", "cli-news")
    printed = lexigraph(*train, "news.xlsx").stdout
    assert "cli-news@1" in printed
    assert "accuracy" in printed
    assert len(printed.splitlines()) < 20
    second = lexigraph(*train, "messy.csv", "--column", "text=headline", "--json")
    assert json.loads(second.stdout)["model"] == "cli-news@2"
    assert "lexigraph promote cli-news@2" in second.stderr
    lexigraph("promote", "cli-news@2")
    lexigraph("models", "delete", "cli-news@2", code=6)
    lexigraph("export", "cli-news", "-o", "news.lexigraph")
    assert "cli-copy@2" in lexigraph("import", "news.lexigraph", "--name=cli-copy").stdout

    texts = [text for text, _ in NEWS]
    clean, copy = (client.classify(texts, model=model) for model in ("cli-news@1", "cli-copy"))
    assert [result["probabilities"] for result in copy["results"]] == [
        pytest.approx(result["probabilities"]) for result in clean["results"]
    ]
    lexigraph("batch", "informativeness/classify", "news.xlsx", "-m", "cli-news", "-o", "out.csv")
    assert [row["label"] for row in sheet("out.csv")][:4] == ["news", "news", "'=bait", "'=bait"]
    job = json.loads(lexigraph("evaluate", "cli-news", "news.xlsx", "--json").stdout)
    assert job["metrics"]["accuracy"] == 1
    write({"swapped.csv": as_csv([["text", "label"], *NEWS, [NEWS[0][0], NEWS[2][1]]])})
    summary = lexigraph("evaluate", "cli-news", "swapped.csv").stdout
    assert f"also in training: {len(NEWS) + 1}" in summary
    (mistake,) = summary.partition("text\n")[2].partition("\n\n")[0].splitlines()
    assert mistake.split()[:3] == [str(len(NEWS) + 2), "=bait", "news"]
    forced = (
        "classify",
        NEWS[0][0],
        "-m",
        "cli-news",
        "--top=1",
        "--threshold",
        "=bait=0",
        "--json",
    )
    (result,) = json.loads(lexigraph(*forced).stdout)["results"]
    assert (result["label"], list(result["probabilities"])) == ("=bait", ["news"])
    assert job["id"] in lexigraph("jobs").stdout
    assert "default" in lexigraph("models", "show", "cli-news").stdout
    lexigraph("models", "delete", "cli-copy")
    assert "cli-copy" not in lexigraph("models").stdout


@pytest.mark.parametrize(
    "command", ["similar talo", "segment talo", "trace talo", "expand danger", "pattern-graph"]
)
def test_an_unsupported_language_is_explained_and_is_no_error(lexigraph, command):
    assert "zu" in lexigraph(*command.split(), "--language", "zu").stderr


def test_a_batch_takes_the_options_of_its_route(lexigraph):
    write({"news.txt": "Ten secrets that will shock you\n"})
    arguments = ("informativeness/classify", "news.txt", "--option", "explain=true")
    lexigraph("batch", *arguments, "-o", "labels.jsonl")
    assert json.loads(Path("labels.jsonl").read_text())["evidence"]
