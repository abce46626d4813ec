"""Someone else's report, or one claim, against a web on loopback."""

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from ibid.errors import InvalidInput, SearchFailed
from ibid.v1.fact_check_pb2 import AuditRequest, AuditResponse
from ibid.v1.file_parse_pb2 import ParseRequest
from ibid_gateway.cli.audits import exit_code
from tests.gateway.cli.shell import Shell
from tests.services.fact_check.writer import REJECTED, SUPPORTED, UNCERTAIN, sources_of
from tests.services.file_parse.making import pdf, saved
from tests.services.retrieval.web import running_web
from tests.stack import as_user, running

SERVICES = ["fact_check", "file_parse", "retrieval", "library", "model_gateway"]

TRUE, FALSE = "The Varga Bridge opened to traffic in 1932", "The Reed Tunnel is 3,400 metres long"
BRIDGE = (
    "The Varga Bridge opened to traffic in 1932. It is 840 metres long.",
    "Its towers were cut from granite that came down the river on barges, and the deck hangs from "
    "two cables. The city repaints the steel every twelve years, and closes one lane to do so.",
)
TUNNEL = (
    "The Reed Tunnel is 2,100 metres long. It cost $90 million.",
    "Two boring machines started from opposite banks and met beneath the middle of the river. The "
    "spoil went to build a park, and the pumps that keep the roadway dry run day and night.",
)


@pytest.fixture(scope="module")
async def web():
    async with running_web() as site:
        site.bridge = site.publish("/bridge", "The Varga Bridge", *BRIDGE)
        site.tunnel = site.publish("/tunnel", "The Reed Tunnel", *TUNNEL)
        site.variables = {"IBID_FETCH_ALLOW": "127.0.0.1", "SEARXNG_URL": site.url("/searxng")}
        yield site


@pytest.fixture(scope="module")
async def peers(web, tmp_path_factory):
    async with running(tmp_path_factory.mktemp("home"), SERVICES, **web.variables) as host:
        yield host.peers


async def audit(peers, **request):
    with as_user():
        return await peers.fact_check.Audit(AuditRequest(**request))


def verdicts(audited):
    return [claim.verdict for claim in audited.report.claims]


@pytest.mark.parametrize(
    "style",
    [
        "{a} [1]. {b} [2].\n\n## References\n\n1. Bridge. {one}\n2. Tunnel. {two}",
        "{a}.[1] {b}.[2]\n\n[1] Bridge, {one}\n[2] Tunnel, {two}",
        "{a} [1]. {b} [2].\n\n[1]: {one}\n[2]: {two}",
        "{a}.[^a] {b}.[^b]\n\n[^a]: See {one}\n[^b]: [Tunnel]({two})",
        "{a} ([source]({one})). {b}. ([Tunnel news]({two}#length))",
        "{a} [[1]]({one}). {b} [[2]]({two}).",
        "# Crossings\n\n- {a} ({one}).\n- [{b}]({two}).\n\n```\nprint(1)\n```",
    ],
)
async def test_each_sentence_is_judged_on_what_it_cites_in_any_style(peers, web, style):
    text = style.format(a=TRUE, b=FALSE, one=web.bridge, two=web.tunnel)
    audited = await audit(peers, text=text)
    assert [claim.text for claim in audited.report.claims] == [f"{TRUE}.", f"{FALSE}."]
    assert verdicts(audited) == [SUPPORTED, REJECTED]
    texts = {snapshot.source.number: snapshot.text for snapshot in audited.snapshots}
    for number, claim in enumerate(audited.report.claims, 1):
        [cited] = claim.citations
        assert (cited.source, texts[number][cited.start : cited.end]) == (number, cited.quote)


def as_docx(web):
    document = docx.Document()
    for sentence, url in ((TRUE, web.bridge), (FALSE, web.tunnel)):
        link = document.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        run = f"<w:r><w:t>{sentence}.</w:t></w:r>"
        xml = f'<w:hyperlink {nsdecls("w", "r")} r:id="{link}">{run}</w:hyperlink>'
        document.add_paragraph()._p.append(parse_xml(xml))
    return saved(document)


def as_pdf(web):
    listed = f"\\[1\\] Bridge. {web.bridge}\n\n\\[2\\] Tunnel. {web.tunnel}"
    return pdf(f"{TRUE} \\[1\\]. {FALSE} \\[2\\].\n\n= References\n{listed}")


def as_pdf_with_footnotes(web):
    return pdf(f"{TRUE}.#footnote[{web.bridge}] {FALSE}.#footnote[{web.tunnel}]")


@pytest.mark.parametrize(
    ("name", "make"), [("a.docx", as_docx), ("a.pdf", as_pdf), ("a.pdf", as_pdf_with_footnotes)]
)
async def test_word_and_pdf_reports_are_audited_alike(peers, web, name, make):
    with as_user():
        parts = peers.file_parse.Parse([ParseRequest(file_name=name, data=make(web))])
        blocks = [block async for part in parts for block in part.blocks]
    audited = await audit(peers, blocks=blocks)
    assert verdicts(audited) == [SUPPORTED, REJECTED]
    assert [sources_of(claim) for claim in audited.report.claims] == [[1], [2]]


async def test_a_table_is_audited_row_by_row(peers, web):
    text = (
        "| Crossing | Length | Source |\n|---|---|---|\n"
        f"| Varga Bridge | 840 metres | [1]({web.bridge}) |\n"
        f"| Reed Tunnel | 3,400 metres | [2]({web.tunnel}) |"
    )
    assert verdicts(await audit(peers, text=text)) == [SUPPORTED, REJECTED]


async def test_a_sentence_that_cites_the_wrong_page_is_told_the_right_one(peers, web):
    text = f"{TRUE} ({web.tunnel}). It is 840 metres long ({web.bridge})."
    claim = (await audit(peers, text=text)).report.claims[0]
    assert (claim.verdict, sources_of(claim)) == (UNCERTAIN, [2])
    assert "source 2 does" in claim.reason


async def test_what_cannot_be_opened_is_neither_supported_nor_rejected(peers, web):
    audited = await audit(peers, text=f"{TRUE} ({web.url('/gone')}). {FALSE} [7].")
    assert verdicts(audited) == [UNCERTAIN, UNCERTAIN]
    assert "/gone" in audited.report.gaps[0]
    assert [exit_code(audited, allow_uncertain=allow) for allow in (False, True)] == [3, 0]


async def test_a_text_that_cites_nothing_does_not_pass(peers):
    audited = await audit(peers, text=f"{TRUE}.")
    assert "cites no web address" in audited.report.gaps[0]
    assert exit_code(audited, allow_uncertain=False) == 3


@pytest.mark.parametrize("fields", [{}, {"text": "A.", "claim": "B."}, {"text": "# A heading"}])
async def test_an_audit_needs_one_thing_to_check(peers, fields):
    with pytest.raises(InvalidInput):
        await audit(peers, **fields)


@pytest.mark.parametrize(
    ("claim", "finding", "code"),
    [
        ("Traffic first crossed the Varga Bridge in 1932.", AuditResponse.SUPPORTED, 0),
        (f"{FALSE}.", AuditResponse.CONTRADICTED, 5),
        ("The Varga Bridge has 14 lamps.", AuditResponse.NOT_FOUND, 4),
        ("The Moe Tunnel is 3,400 metres long.", AuditResponse.NOT_FOUND, 4),
    ],
)
async def test_one_claim_is_researched(peers, web, claim, finding, code):
    web.finds(web.bridge, web.tunnel)
    audited = await audit(peers, claim=claim)
    assert (audited.finding, exit_code(audited, allow_uncertain=False)) == (finding, code)


async def test_a_search_that_fails_is_not_a_claim_not_found(peers, web):
    web.serve("/searxng/search", status=500)
    with pytest.raises(SearchFailed):
        await audit(peers, claim="The Orlen froze over in 1947.")


async def test_the_command_shows_the_passage_and_exits_with_the_finding(web, tmp_path):
    web.finds(web.tunnel)
    done = await Shell(tmp_path, **web.variables).run("check", "--claim", f"{FALSE}.")
    assert done.code == 5
    assert "2,100 metres" in done.out
    assert "Contradicted" in done.out
