"""The table box, which every page for tables shares."""

from playwright.sync_api import expect

from tests.browser.test_sessions import TABLE


def test_a_role_is_changed_in_the_editor_and_the_link_holds_no_column_name(visit):
    visitor = visit("pca")
    visitor.upload({"mine.csv": TABLE})
    expect(visitor.figure("Observations")).to_have_text("23 × 3")
    visitor.page.get_by_text("Preview, columns and options").click()
    visitor.select("Left out", "secret height")
    expect(visitor.figure("Observations")).to_have_text("23 × 2")
    assert "roles" in visitor.page.url and "secret" not in visitor.page.url


def test_the_same_file_can_be_open_in_two_boxes(visit):
    visitor = visit("pca")
    for uploader in 0, -1:
        visitor.upload({"mine.csv": TABLE}, uploader)
    expect(visitor.page.get_by_text("mine.csv: 23 rows")).to_have_count(2)
    assert not visitor.errors


def test_two_plausible_readings_are_offered_to_pick_with_a_click(visit):
    visitor = visit("matrix")
    visitor.upload({"prices.csv": b"a;b\n1.234;5\n7;2.500\n3;4\n"})
    visitor.sees("How should it be read?")
    expect(visitor.page.get_by_role("button", name="As ")).to_have_count(2)
    visitor.click("As ", "button")
    expect(visitor.figure("Rank of")).to_have_text("2")


def test_the_link_holds_no_column_name_of_the_file_before(visit):
    visitor = visit("pca")
    for heading in "secret", "other":
        rows = (f"{n},{n * n % 7},{'ab'[n % 2]}\n" for n in range(0, 36, 3))
        visitor.upload({"mine.csv": "".join([f"x,y,{heading}\n", *rows]).encode()})
        visitor.page.get_by_text("Preview, columns and options").click()
        visitor.settle()
        expect(visitor.page.get_by_role("combobox", name="Colour by")).to_have_value(heading)
    assert "colour" not in visitor.page.url
