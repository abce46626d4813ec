import csv
import io
import random
import textwrap
from email.message import EmailMessage

import pytest

from tests.services.file_parse.making import SENTENCES
from tests.services.file_parse.parsing import parse, texts

CLEAN = "City,Note,Size\nZürich,größer als Genève,421\nMálaga,señora,578\n"
ROWS = ["City: Zürich; Note: größer als Genève; Size: 421", "City: Málaga; Note: señora; Size: 578"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", CLEAN),
        ("A.CSV", CLEAN.replace(",", ";")),
        ("a.csv", "sep=;\n" + CLEAN.replace(",", ";")),
        ("a.csv", CLEAN.replace(",", " , ").replace("\n", "\r\n")),
        ("a.csv", CLEAN.replace("\n", ",,\n,,,,\n")),
        ("a.csv", CLEAN.encode("utf-8-sig")),
        ("a.csv", CLEAN.encode("cp1252")),
        ("a.txt", CLEAN.replace(",", "\t").encode("utf-16")),
        ("a.xls", CLEAN.replace(",", "|")),
    ],
)
async def test_a_table_reads_the_same_however_it_was_saved(host, name, data):
    assert await texts(host, name, data) == ROWS


async def test_a_title_above_the_header_is_kept_apart(host):
    found = await texts(host, "a.csv", f"Cities, by size\nExported 2024-01-01\n\n{CLEAN}")
    assert found == ["Cities by size", "Exported 2024-01-01", *ROWS]


async def test_a_row_of_units_joins_the_names(host):
    found = await texts(host, "a.csv", "Port,Fee\n,(EUR)\nOslo,7\n")
    assert found == ["Port: Oslo; Fee (EUR): 7"]


async def test_numbers_in_the_first_row_are_not_taken_for_names(host):
    assert await texts(host, "a.csv", "Oslo;1,5\nBodø;2,5\n") == ["Oslo; 1,5", "Bodø; 2,5"]


@pytest.mark.parametrize("seed", range(8))
async def test_any_cell_stays_under_its_own_name(host, seed):
    chance, file = random.Random(seed), io.StringIO()
    values = ["7", "1,5", "a;b", 'say "hi"', "two\nlines", "x|y"]
    rows = [[f"row {n}", *chance.choices(values, k=2)] for n in range(60)]
    csv.writer(file, delimiter=chance.choice(",;\t|")).writerows([["Id", "A", "B"], *rows])
    expected = [f"Id: {name}; A: {a}; B: {b}".replace("\n", " ") for name, a, b in rows]
    assert await texts(host, "a.csv", file.getvalue()) == expected


@pytest.mark.parametrize("seed", range(8))
async def test_wrapped_text_is_unwrapped(host, seed):
    chance = random.Random(seed)
    paragraphs = [" ".join(chance.choices(SENTENCES, k=chance.randint(1, 5))) for _ in range(6)]
    width = chance.randint(45, 110)
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    assert await texts(host, "a.txt", wrapped) == paragraphs


async def test_lines_that_stand_alone_stay_apart(host):
    log = [
        f"2024-01-0{n} 10:00 Pump {n} stopped after running for several hours" for n in range(1, 6)
    ]
    assert await texts(host, "a.txt", "\n".join(log)) == log
    assert await texts(host, "a.txt", "\n".join(SENTENCES)) == SENTENCES


async def test_markdown_loses_its_markup_and_keeps_its_code_and_links(host):
    source = """---
title: "Harbour notes"
date: 2020-02-03
---
# Ice

It *froze* in **1947**,
says [the log](https://port.example/log). It thawed in 1948.[1](https://port.example/may)

- Buy `salt`

3. Sweep the quay

| Port | Ships |
| --- | --- |
| Oslo | 7 |

```python
if cold:
    wait()
```

[^a]: https://port.example/note
"""
    read = await parse(host, "a.md", source)
    assert (read.title, read.published, read.blocks[0].heading) == (
        "Harbour notes",
        "2020-02-03",
        True,
    )
    assert [block.text for block in read.blocks] == [
        "Ice",
        "It froze in 1947, says the log. It thawed in 1948.[1]",
        "Buy salt",
        "3. Sweep the quay",
        "Port: Oslo; Ships: 7",
        "```python\nif cold:\n    wait()\n```",
        "[^a]: https://port.example/note",
    ]
    assert [link.text for link in read.blocks[1].links] == ["the log", "[1]"]


async def test_a_page_is_read_whole_but_for_what_it_hides(host):
    page = """<!doctype html><title>Port</title><style>p {}</style><nav>Home</nav><h2>Depth</h2>
<div>It is 10<sup>2</sup> cm <span hidden>never</span>deep.<p>Second.</p>Third.</div>
<script>alert(1)</script><table><tr><th>Built<td>1902<tr><th>Owner<td>The town</table>"""
    expected = ["Home", "Depth", "It is 10² cm deep.", "Second.", "Third."]
    assert await texts(host, "a.doc", page) == [*expected, "Built: 1902", "Owner: The town"]


async def test_json_keeps_its_keys_and_its_numbers_as_written(host):
    data = '{"port": "Oslo", "fee": 1.50, "ships": [{"name": "Fram", "tags": ["old", "oak"]}]}'
    expected = ["port: Oslo; fee: 1.50", "ships › name: Fram; tags: old, oak"]
    assert await texts(host, "a.json", data) == expected
    assert await texts(host, "a.jsonl", '{"a": 1}\n{"a": true}\n') == ["a: 1", "a: true"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ('Part,Size\n"Pipe,12\nNail,3\n', ['Part: "Pipe; Size: 12', "Part: Nail; Size: 3"]),
        (
            "Firm,Sales\nA,900\nB,800\nC,1,200\n",
            ["Firm: A; Sales: 900", "Firm: B; Sales: 800", "C; 1; 200"],
        ),
        ("Fee\n1,5\n2,5\n", ["Fee", "1,5", "2,5"]),
        ("Name\nSmith, John\nDoe, Jane\n", ["Name", "Smith, John", "Doe, Jane"]),
        ("State,Capital\nMonaco,Monaco\n", ["State: Monaco; Capital: Monaco"]),
        (
            "Name,Mark\nA,1\n\nB,ill\nC,3\n",
            ["Name: A; Mark: 1", "Name: B; Mark: ill", "Name: C; Mark: 3"],
        ),
        (
            ",2022,,2023,\nPort,In,Out,In,Out\nOslo,1,2,3,4\n",
            ["Port: Oslo; 2022 In: 1; 2022 Out: 2; 2023 In: 3; 2023 Out: 4"],
        ),
    ],
)
async def test_an_untidy_table_never_puts_a_value_under_the_wrong_name(host, data, expected):
    assert await texts(host, "a.csv", data) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n", "\r\r\n"])
async def test_markdown_that_only_looks_like_markup_is_kept(host, line_end):
    lines = ["A List<String> holds 2*3*4 <b>items</b>.", "", "<script> is a tag.", "", "The end."]
    found = " ".join(await texts(host, "a.md", line_end.join(lines)))
    assert found == "A List<String> holds 2*3*4 items. <script> is a tag. The end."


async def test_a_page_keeps_its_fractions_and_what_follows_its_end(host):
    half = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
    old = '<span style="text-decoration: line-through">9</span>'
    page = f"<html><body><p>Pay {old}8 and {half}.</p></body></html><p>Signed.</p>"
    assert await texts(host, "a.html", page) == ["Pay 8 and (1)/(2).", "Signed."]


async def test_the_fields_of_xml_do_not_run_together(host):
    xml = '<?xml version="1.0"?><table><year>19</year><count>47</count></table>'
    assert await texts(host, "a.xml", xml) == [xml]


async def test_a_message_or_a_web_archive_is_decoded_and_names_what_it_left_out(host):
    message = EmailMessage()
    message.set_content("<p>The fee is 1200 €.</p>", "html", cte="quoted-printable")
    assert await texts(host, "a.doc", bytes(message)) == ["The fee is 1200 €."]
    message["To"] = "ada@port.example"
    message.add_attachment(b"%PDF-", "application", "pdf", filename="terms.pdf")
    read = await parse(host, "a.eml", bytes(message))
    assert [block.text for block in read.blocks] == ["To: ada@port.example", "The fee is 1200 €."]
    assert "terms.pdf was not read" in read.warnings[0]


async def test_a_json_record_keeps_its_details_and_a_list_its_places(host):
    data = '[{"name": "Oslo", "size": {"people": 7}, "years": [1, null, 3]}]'
    assert await texts(host, "a.json", data) == ["name: Oslo; size › people: 7; years: 1, null, 3"]
