import datetime
import io
import zipfile

import docx
import pptx
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pptx.util import Pt

from tests.evidence.test_reading import read, refusal


def picture():
    png = io.BytesIO()
    Image.new("L", (8, 8)).save(png, "PNG")
    return png


def word_lines(document, tmp_path):
    document.save(tmp_path / "a.docx")
    return read(tmp_path / "a.docx").text.splitlines()


def ods(path, rows):
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr("content.xml", f'<table:table table:name="Blood">{rows}</table:table>')
    return path


def test_word_keeps_order_headings_lists_and_margins(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Patient: Rex"
    document.sections[0].footer.paragraphs[0].text = "Final report"
    document.add_heading("Results", 2)
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Liver"
    table.cell(0, 2).text = "Unit"
    table.cell(1, 0).text = "ALT\n(SGPT)"
    table.cell(1, 2).text = "U/L"
    for text, style in [
        ("Fast", "List Number"),
        ("Repeat", "List Number"),
        ("Call", "List Bullet"),
    ]:
        document.add_paragraph(text, style)
    assert word_lines(document, tmp_path) == [
        "Patient: Rex",
        "## Results",
        "Liver\t\tUnit",
        "ALT (SGPT)\t\tU/L",
        "1. Fast",
        "2. Repeat",
        "- Call",
        "Final report",
    ]


def test_word_reads_as_if_changes_were_accepted_and_text_boxes_once(tmp_path):
    box = "<w:txbxContent><w:p><w:r><w:t>Haemolysed</w:t></w:r></w:p></w:txbxContent>"
    content = f"""
        <w:sdt {nsdecls("w")}
            xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
          <w:sdtContent><w:p>
            <w:r><w:t>WBC</w:t><w:tab/></w:r>
            <w:del><w:r><w:delText>9</w:delText><w:tab/></w:r></w:del>
            <w:ins><w:r><w:t>5 x10</w:t></w:r></w:ins>
            <w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r>
            <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
            <w:r><w:t>/</w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>L</w:t></w:r>
            <w:r><mc:AlternateContent>
              <mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>
            </mc:AlternateContent></w:r>
          </w:p></w:sdtContent>
        </w:sdt>"""
    document = docx.Document()
    document.element.body.insert(0, parse_xml(content))
    assert word_lines(document, tmp_path) == ["WBC\t5 x10³/µL", "Haemolysed"]


def test_a_table_inside_a_framing_table_keeps_its_rows(tmp_path):
    document = docx.Document()
    inner = document.add_table(1, 2).cell(0, 1).add_table(2, 2)
    for index, text in enumerate(["ALT", "256", "ALP", "90"]):
        inner.cell(*divmod(index, 2)).text = text
    assert list(filter(None, word_lines(document, tmp_path))) == ["ALT\t256", "ALP\t90"]


def test_a_pasted_scan_is_refused_and_so_is_a_misnamed_file(tmp_path):
    document = docx.Document()
    document.add_picture(picture())
    document.save(tmp_path / "a.docx")
    assert "pictures but no text" in refusal(tmp_path / "a.docx")
    assert "end in .docx" in refusal((tmp_path / "a.docx").rename(tmp_path / "a.xlsx"))


def test_slides_are_read_in_order_with_groups_tables_and_notes(tmp_path):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Plan"
    table = slide.shapes.add_table(1, 3, 0, Pt(400), Pt(300), Pt(20)).table
    table.cell(0, 0).text, table.cell(0, 2).text = "ALT", "U/L"
    group = slide.shapes.add_group_shape()
    group.shapes.add_textbox(Pt(300), Pt(200), Pt(90), Pt(20)).text = "right"
    group.shapes.add_textbox(Pt(10), Pt(204), Pt(90), Pt(20)).text = "left\vbelow"
    slide.notes_slide.notes_text_frame.text = "Say it slowly"
    second = deck.slides.add_slide(deck.slide_layouts[5])
    second.shapes.title.text = "Radiograph"
    second.shapes.add_picture(picture(), 0, 0)
    deck.save(tmp_path / "a.pptx")

    document = read(tmp_path / "a.pptx")
    assert document.text == (
        "# Plan\nleft\nbelow\nright\nALT\t\tU/L\nSpeaker notes:\nSay it slowly\n\n# Radiograph\n"
    )
    assert [(each.page, each.first_line) for each in document.sections] == [(1, 1), (2, 9)]
    assert document.unread_pages == (2,)


@pytest.mark.parametrize("name", ["a.xlsx", "misnamed.XLS"])
def test_a_line_is_its_row_and_empty_cells_keep_their_place(tmp_path, name):
    with xlsxwriter.Workbook(tmp_path / name) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B3", ["ALT\n(SGPT)", None, "U/L"])
        sheet.write_row("B5", ["ALP", 90])
    lines = read(tmp_path / name).text.splitlines()
    assert lines == ["", "", "\tALT (SGPT)\t\tU/L", "", "\tALP\t90\t"]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (128.0, "General", "128"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (0.37, "0%", "37%"),
        (0.07, "0.0%", "7.0%"),
        (37, '0" %"', "37"),
        (1.04, "0.000", "1.040"),
        (2.46, "0.0", "2.46"),
        (12500, "#,##0", "12500"),
        (True, "General", "TRUE"),
        (datetime.datetime(2024, 3, 9), "d/m/yy", "2024-03-09"),
    ],
)
def test_numbers_read_as_they_were_typed(tmp_path, value, code, shown):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write("AB2", value, book.add_format({"num_format": code}))
    assert read(tmp_path / "a.xlsx").text.strip() == shown


def test_visible_sheets_are_sections(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Blood").write("A2", "ALT")
        book.add_worksheet("Blank")
        hidden = book.add_worksheet("Lists")
        hidden.write("A1", "choices")
        hidden.hide()
        book.add_worksheet("Urine").write("A1", "pH")
    document = read(tmp_path / "a.xlsx")
    found = {line: document.section_at(n).sheet for n, line in enumerate(document.lines, 1) if line}
    assert found == {"ALT": "Blood", "pH": "Urine"}


def test_a_stray_far_cell_is_refused_before_it_fills_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "ALT")
        sheet.write("XFD1048576", "x")
    assert "row 1,048,576 and column 16,384" in refusal(tmp_path / "a.xlsx")


def test_ods_keeps_percentages_and_ignores_its_empty_expanse(tmp_path):
    rows = """
        <table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>
        <table:table-row><table:table-cell
          office:value-type="float" office:value="128"/><table:table-cell
          office:value-type="percentage" office:value="0.37"/></table:table-row>
        <table:table-row table:number-rows-repeated="1048000"><table:table-cell
          table:number-columns-repeated="1024"/></table:table-row>"""
    assert read(ods(tmp_path / "a.ods", rows)).text == "\n\n128\t37%\n"


def test_ods_cannot_repeat_a_cell_past_the_limit(tmp_path):
    rows = """
        <table:table-row table:number-rows-repeated="3000"><table:table-cell office:value="1"
          table:number-columns-repeated="1000" office:value-type="float"/></table:table-row>"""
    assert "2,000,000 cells" in refusal(ods(tmp_path / "a.ods", rows))
