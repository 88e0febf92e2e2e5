import io
import secrets

import openpyxl
from playwright.sync_api import expect


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_every_dropped_file_is_uploaded_or_waits_with_its_reason(console, api):
    first, second = (f"{secrets.token_hex(4)}.csv" for _ in range(2))
    legacy = "word;count\nёжик;007\n".encode("cp1251")
    console.open_as_admin("datasets")
    console.drop(console.title, {first: "text\nOne", "слова.csv": legacy, second: "text\nTwo"})
    assert [row[0] for row in console.table("datasets")[:2]] == [second, first]
    expect(console.alert).to_contain_text("слова.csv")
    console.field("Encoding").fill("cp1251")
    console.press("Upload")
    assert console.table("Preview") == [["1", "ёжик", "007"]]

    dataset = console.shown_id
    console.press("Delete")
    expect(console.title).to_have_text("Datasets")
    api.ask("GET", f"/v1/admin/datasets/{dataset}", 404)


def test_a_sheet_and_header_row_are_chosen_and_its_rows_scored_and_saved(console, api):
    texts = ["Council approves a second bridge", "=You Won't Believe This Oven"]
    content = workbook(
        March=[["text", "desk"], *([f"Row {number}", "news"] for number in range(9))],
        April=[["Our titles", "of April"], ["Day", "Title"], *map(list, enumerate(texts, 1))],
    )
    console.open_as_admin("datasets")
    console.choose("Drop files here", {"desk.xlsx": content})
    expect(console.title).to_have_text("desk.xlsx, March")
    warnings = api.ask("GET", f"/v1/admin/datasets/{console.shown_id}")["warnings"]
    assert console.main.locator(".warning").all_text_contents() == warnings != []
    console.unfold("Read another sheet")
    console.field("Sheet").select_option("April")
    console.field("Header row").fill("2")
    console.press("Read it again")
    expect(console.title).to_have_text("desk.xlsx, April")

    offered = console.field("For each row, find").locator("option")
    tasks = api.ask("GET", "/v1/admin/tasks")["data"]
    routes = {route for task in tasks for route in task["operations"]}
    assert set(offered.evaluate_all("options => options.map(option => option.value)")) == routes
    assert console.field("text").input_value() == "title"
    console.press("Score every row")
    assert [row[2] for row in console.table("Answers")] == texts
    saved = io.BytesIO(console.saved("Save as a spreadsheet").read_bytes())
    header, *rows = openpyxl.load_workbook(saved).active.values
    results = api.ask("POST", "/v1/informativeness/classify", json={"texts": texts})["results"]
    assert [(row[1], row[header.index("label")]) for row in rows] == [
        (text, result["label"]) for text, result in zip(texts, results, strict=True)
    ]
