"""What is taken from a page, and what is made of its address."""

import random

import pytest

from ibid.fetching import NotFetched
from ibid_services.retrieval.boilerplate import evidence_in, is_reference_list
from ibid_services.retrieval.extraction import from_html
from ibid_services.retrieval.sites import domain_of, is_within, page_key, quality_of
from tests.services.retrieval.user import prose
from tests.services.retrieval.web import page

BODY = prose("lighthouse", 3)


def read(html, encoding="utf-8"):
    article = evidence_in(from_html(html.encode(encoding), "https://example.org/"))
    return [block.text for block in article.blocks]


def test_lines_are_unwrapped_and_rows_keep_their_column_names():
    table = (
        "<table><tr><th>Name</th><th>Range</th></tr><tr><td>Fastnet</td><td>27</td></tr></table>"
    )
    wrapped = '<p>The lamp\n   turns <b>slowly</b>.<sup class="reference">[12]</sup></p>'
    blocks = read(page("Lights", *BODY, wrapped, table, "<ul><li>Oil</li><li>Gas</li></ul>"))
    assert blocks == [*BODY, "The lamp turns slowly.", "Name: Fastnet; Range: 27", "Oil", "Gas"]


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251", "koi8-r"])
def test_a_page_reads_the_same_in_any_encoding(encoding):
    text = "Маяк предупреждает корабли об опасности и указывает им путь в гавань."
    assert read(page("Маяк", text, head=f'<meta charset="{encoding}">'), encoding) == [text]


def test_a_reference_section_and_a_cookie_notice_are_left_out():
    notice = "We use cookies to measure our audience."
    references = ["<h2>References</h2>", "Stevenson, A rudimentary treatise on lighthouses."]
    blocks = read(page("Lights", notice, *BODY, *references, "<h2>Appendix</h2>", "Lamps burn."))
    assert blocks == [*BODY, "Appendix", "Lamps burn."]


def test_a_list_of_references_is_told_from_prose_that_cites():
    assert is_reference_list(
        "Fresnel, A. (1822). On a new system of lighting. Annals, 12(3), 45. doi:10.1/abc "
        "Stevenson, T. Lighthouse illumination. Edinburgh University Press, pp. 10-31."
    )
    assert not is_reference_list(
        "Fresnel (1822) showed that a stepped lens saves light, which Stevenson et al. (1850, "
        "pp. 10-31) confirmed at three stations. Later work (Tait, 1870; Chance, 1902) agrees."
    )


@pytest.mark.parametrize(
    ("title", "text", "reason"),
    [
        ("Just a moment...", "Verify you are human by completing the action below.", "robots"),
        ("App", "You need to enable JavaScript to run this app.", "JavaScript"),
        ("404 - Lights", "Sorry, we have looked everywhere.", "error page"),
        ("Lights", "Subscribe to continue reading.", "paywall"),
        ("Before you go on", "We and our partners use cookies to store information.", "cookie"),
        ("Empty", "", "no text"),
    ],
)
def test_a_wall_is_not_evidence(title, text, reason):
    with pytest.raises(NotFetched, match=reason):
        read(page(title, text))


def test_an_article_about_such_messages_is_evidence():
    about = "A server says page not found, or asks you to verify you are human, for many reasons."
    assert about in read(page("404 Not Found, explained", about, *BODY))


def test_broken_markup_yields_tidy_text_or_a_refusal():
    chance, html, readable = random.Random(1), page("Lights", *BODY, "<table><tr><td>1</table>"), 0
    for _ in range(60):
        start = chance.randrange(len(html))
        junk = chance.choice(["\0", "<table>", "</p>", "<tr>", "<br>", "<li>", "&#xD800;", "<!--"])
        try:
            blocks = read(html[:start] + junk + html[start + chance.randrange(200) :])
        except NotFetched:
            continue
        readable += 1
        assert all(
            block and block == block.strip() and b"\0" not in block.encode() for block in blocks
        )
    assert readable > 30


def test_addresses_of_one_page_share_a_key_and_other_pages_do_not():
    same = ["https://www.example.org/a/?b=1&c=2", "http://EXAMPLE.org/%61?c=2&b=1&utm_medium=x#top"]
    other = ["https://example.org/a?b=2&c=2", "https://example.org/A?b=1&c=2", "http://[broken"]
    assert len({page_key(url) for url in same}) == 1
    assert len({page_key(url) for url in [same[0], *other]}) == 4


def test_a_site_covers_its_subdomains_and_not_its_lookalikes():
    sites = [domain_of(typed) for typed in ("https://WWW.Example.org/news", "*.gov", "bücher.de")]
    for url in ("https://a.example.org/", "https://nasa.gov/", "https://xn--bcher-kva.de/"):
        assert is_within(domain_of(url), sites)
    for url in ("https://badexample.org/", "https://example.org.test/"):
        assert not is_within(domain_of(url), sites)


def test_papers_and_official_sites_rank_above_the_rest_and_blogs_below():
    hosts = [
        "www.nature.com",
        "www.ons.gov.uk",
        "en.wikipedia.org",
        "gov.example.com",
        "a.medium.com",
    ]
    priors = [quality_of(f"https://{host}/page") for host in hosts]
    assert priors == sorted(set(priors), reverse=True)


def test_a_number_never_runs_into_a_superscript_or_a_struck_price():
    text = '<p>In 1990<sup><a href="#n">3</a></sup> its 10<sup>6</sup> lamps cost <s>9</s>8.</p>'
    assert read(page("Lights", *BODY, text))[-1] == "In 1990³ its 10⁶ lamps cost 8."


def test_cells_that_span_rows_or_columns_name_the_right_values():
    table = """<table><tr><th colspan=3>Lamps
<tr><th rowspan=2>Port<th colspan=2>Range<tr><th>1990<th>2000
<tr><td rowspan=2>Oslo<td>1<td>2<tr><td>3<td>4<tr><th>Bodø<td><td>9</table>"""
    assert read(page("Lights", *BODY, table))[len(BODY) :] == [
        "Lamps",
        "Port: Oslo; Range 1990: 1; Range 2000: 2",
        "Port: Oslo; Range 1990: 3; Range 2000: 4",
        "Port: Bodø; Range 2000: 9",
    ]
