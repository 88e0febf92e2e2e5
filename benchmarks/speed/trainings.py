"""Every default training, at two sizes."""

from benchmarks.harness import growth
from benchmarks.speed.authorship import CORPORA
from models.starters.catalogue import load_starter
from models.starters.recipes.common import read_corpus


def measure(bench):
    novels = {language: read_corpus(bench.data, name) for language, name in CORPORA.items()}
    bench.heading("Job, with default options", "Data", "A tenth", "All", "Growth")
    for task, data, rows in _trainings(bench.data, novels):
        jobs = (bench.train(task, part) for part in (rows[::10], rows))
        bench.row(f"`{task}`", data, *growth(*(job["metrics"]["seconds"] for job in jobs)))


def _trainings(data, novels):
    for language, works in novels.items():
        words = [{"word": word} for word in load_starter(f"vocabulary-{language}").words]
        for task in ("words", "vocabulary"):
            yield task, f"{len(words):,} words, {language}", words
        running = " ".join(work["text"] for work in works).split()[:300_000]
        pages = [{"text": " ".join(running[at : at + 300])} for at in range(0, len(running), 300)]
        for task in ("vectors", "patterns"):
            yield task, f"{len(running):,} running words, {language}", pages
        chapters = [
            work | {"text": work["text"][at : at + 10_000]}
            for work in works
            for at in range(0, min(len(work["text"]), 100_000), 10_000)
        ]
        yield "authorship", f"{len(chapters):,} chapters, {language}", chapters
    for task, name in (("informativeness", "tr-teasers"), ("lexicon", "en-vader")):
        rows = read_corpus(data, f"{task}/{name}")
        yield task, f"{len(rows):,} rows of `{name}`", rows
