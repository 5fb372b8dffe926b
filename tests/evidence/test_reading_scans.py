"""Scans and photos, which the tests draw themselves."""

import io
import os
import random
import re
import stat
import sys
from importlib.util import find_spec

import docx
import pptx
import pytest
from fpdf import FPDF
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ohmyvet.evidence.limits import MAX_PICTURES
from ohmyvet.evidence.readers.pages.tilt import Patch, level_heights
from tests.evidence.test_reading import read, refusal, saved

ROWS = [
    ["Glucose", "510", "74-143", "mg/dL"],
    ["Creatinine", "4.1", "0.5-1.8", "mg/dL"],
    ["Potassium", "2.9", "3.5-5.8", "mEq/L"],
]
RECOGNISED = "Text was recognised from a picture, and may be misread"


@pytest.fixture
def ocr():
    # Where the extra was asked for, its absence is a failure.
    if not find_spec("rapidocr") and "ocr" not in os.environ.get("OHMYVET_EXTRAS", ""):
        pytest.skip("Text recognition needs OHMYVET_EXTRAS=ocr.")


def table(tilt=0, blur=0.6):
    page = Image.new("RGB", (800, 220), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(22)
    for number, row in enumerate(ROWS):
        for left, cell in zip((40, 270, 430, 640), row, strict=True):
            pen.text((left, 55 + 36 * number), cell, font=font, fill="black")
    page = page.rotate(tilt, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    return page.filter(ImageFilter.GaussianBlur(blur))


def encoded(picture, kind="PNG", **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file


def recognised_rows(document):
    return [
        re.split(r"  +", document.lines[line - 1].strip()) for line in document.recognised_lines
    ]


def mixed_pdf(path):
    pdf = FPDF(unit="pt", format=(800, 220))
    pdf.set_font("Helvetica", size=10)
    pdf.add_page()
    pdf.text(40, 50, "Referral letter")
    pdf.add_page()
    pdf.image(table(1), 0, 0, 800, 220)
    pdf.text(40, 12, "Fax from the clinic")
    pdf.output(path)
    return path


@pytest.mark.parametrize("tilt", [4, 88, 183])
def test_a_tilted_or_turned_table_keeps_its_rows(ocr, tmp_path, tilt):
    document = read(saved(tmp_path / "a.png", encoded(table(tilt)).getvalue()))
    assert recognised_rows(document) == ROWS
    assert (document.unread, document.doubts) == ((f"{RECOGNISED}.",), ())


def test_a_phone_photo_is_recognised_once_and_kept_privately(ocr, tmp_path, cache, monkeypatch):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = encoded(table(92), "JPEG", exif=exif, quality=60).getvalue()
    first = read(saved(tmp_path / "a.jpg", photo))
    assert recognised_rows(first) == ROWS
    [kept] = (cache / "recognised").iterdir()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (kept, kept.parent)] == [0o600, 0o700]
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    assert read(saved(tmp_path / "moved/a.jpg", photo)) == first


def test_a_smudged_value_is_doubted_and_its_neighbours_are_not(ocr, tmp_path):
    page, area = table(), (262, 88, 312, 122)
    page.paste(page.crop(area).filter(ImageFilter.GaussianBlur(2.4)), area)
    ImageDraw.Draw(page).line((270, 96, 284, 114), "black", 2)
    document = read(saved(tmp_path / "a.png", encoded(page).getvalue()))
    [doubt] = document.doubts
    line = document.lines[doubt.line - 1]
    assert line[: doubt.start].split() == ["Creatinine"]
    assert line[doubt.end :].split() == ROWS[1][2:]
    assert doubt.line == 2
    assert document.unread[-1] == "Some words were recognised with low confidence (line 2)."


def test_a_scanned_page_among_text_pages_is_recognised(ocr, tmp_path):
    document = read(mixed_pdf(tmp_path / "a.pdf"))
    assert document.lines[:3] == ["Referral letter", "", "Fax from the clinic"]
    assert recognised_rows(document) == ROWS
    assert document.section_at(document.recognised_lines[0]).page == 2
    assert (document.unread, document.unread_pages) == ((f"{RECOGNISED} (page 2).",), ())


def test_a_picture_slide_is_recognised_as_it_is_cropped(ocr, tmp_path):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_picture(encoded(table()), 0, 0, deck.slide_width).crop_bottom = 0.44
    deck.save(tmp_path / "a.pptx")
    assert recognised_rows(read(tmp_path / "a.pptx")) == ROWS[:2]


def test_a_damaged_picture_does_not_cost_a_deck_its_text(ocr, tmp_path):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[5]).shapes
    shapes.title.text = "Plan"
    shapes.add_picture(io.BytesIO(encoded(table()).getvalue()[:200]), 0, 0, deck.slide_width)
    deck.save(tmp_path / "a.pptx")
    document = read(tmp_path / "a.pptx")
    assert (document.text, document.unread_pages) == ("# Plan\n", (1,))


def test_a_scan_pasted_into_word_is_recognised_even_if_it_cannot_be_kept(ocr, tmp_path, cache):
    saved(cache, b"a file, where the folder should be")
    document = docx.Document()
    document.add_picture(encoded(table()))
    document.save(tmp_path / "a.docx")
    found = read(tmp_path / "a.docx")
    assert recognised_rows(found) == ROWS
    assert any("OHMYVET_CACHE" in each for each in found.unread)


def test_a_picture_with_nothing_to_read_is_refused(ocr, tmp_path):
    blank = encoded(Image.linear_gradient("L")).getvalue()
    assert "No text was recognised" in refusal(saved(tmp_path / "a.png", blank))
    assert "damaged" in refusal(saved(tmp_path / "b.png", blank[:99]))
    huge = encoded(Image.new("1", (9000, 9000))).getvalue()
    assert "80 megapixels" in refusal(saved(tmp_path / "c.png", huge))


def test_without_the_extra_the_user_is_told_how_to_install_it(tmp_path, monkeypatch):
    photo = saved(tmp_path / "a.png", encoded(table()).getvalue())
    monkeypatch.delenv("OHMYVET_COMMAND", raising=False)
    assert "pip install 'ohmyvet[ocr]'" in refusal(photo)
    monkeypatch.setenv("OHMYVET_COMMAND", "bin/ohmyvet")
    assert "OHMYVET_EXTRAS=ocr bin/ohmyvet" in refusal(photo)
    document = read(mixed_pdf(tmp_path / "a.pdf"))
    assert document.text == "Referral letter\n\nFax from the clinic\n"
    assert document.unread_pages == (2,)
    assert "OHMYVET_EXTRAS=ocr" in document.unread[0]


def test_too_many_scanned_pages_are_refused_at_once(tmp_path):
    pages = [Image.new("L", (8, 8))] * (MAX_PICTURES + 1)
    pages[0].save(tmp_path / "a.pdf", save_all=True, append_images=pages[1:])
    assert "over the limit of 100" in refusal(tmp_path / "a.pdf")


@pytest.mark.parametrize(("slope", "fan"), [(0.02, 0), (-0.01, 0.03), (0, -0.04)])
def test_rows_are_levelled_through_a_misjudged_tilt_and_perspective(slope, fan):
    noise = random.Random(0)
    patches = [
        Patch(complex(x, y + x * (slope + fan * y / 400) + noise.uniform(-2, 2)), 80, 36, 1)
        for y in range(-400, 401, 40)
        for x in (-600, -150, 50, 350, 600)
    ]
    heights = level_heights(patches, 1)
    rows = [heights[first : first + 5] for first in range(0, len(heights), 5)]
    assert max(max(row) - min(row) for row in rows) < 10
