import random

import pytest

from ibid_services.fact_check.figures import figures_in, lacking


def follows(written, source):
    assert figures_in(written)
    return not lacking(figures_in(written), figures_in(source))


@pytest.mark.parametrize(
    ("written", "source"),
    [
        ("1.2 million", "1,200,000"),
        ("1.2 million", "1,187,400"),
        ("1,200,000", "1 200 000"),
        ("1,200,000", "1.200.000"),
        ("1.2 million", "120万"),
        ("$3bn", "3 billion dollars"),
        ("about 500", "493"),
        ("more than 14,000", "14,230"),
        ("12%", "12.3 per cent"),
        ("3.5", "3,5"),
        ("twenty-five", "25"),
        ("5 km", "5,000 metres"),
        ("16 km", "10 miles"),
        ("25 basis points", "0.25 percentage points"),
        ("3 million", "3 to 5 million"),
        ("1918", "1914–18"),
        ("the 1930s", "1932"),
        ("26 July 2023", "2023-07-26"),
    ],
)
def test_a_figure_may_be_respelled_rounded_or_converted(written, source):
    assert follows(written, source)


@pytest.mark.parametrize(
    ("written", "source"),
    [
        ("1.2 billion", "1.2 million"),
        ("1.3 million", "1,187,400"),
        ("1,187,400", "1.2 million"),
        ("more than 14,000", "13,900"),
        ("12.3%", "12%"),
        ("5 percentage points", "5%"),
        ("€420", "$420"),
        ("10 km", "10 miles"),
        ("5 mg", "5 kg"),
        ("40 °C", "40 °F"),
        ("-4", "4"),
        ("1930", "1932"),
        ("the 1940s", "1932"),
        ("26 June 2023", "26 July 2023"),
    ],
)
def test_another_value_unit_or_date_does_not_follow(written, source):
    assert not follows(written, source)


def test_any_amount_follows_from_its_own_digits_and_not_from_others():
    rng = random.Random(0)
    for _ in range(300):
        exact = rng.randrange(2_000_000, 900_000_000)
        assert follows(f"{exact / 1e6:.1f} million", f"{exact:,}")
        assert not follows(f"{exact * rng.choice((0.8, 1.2)) / 1e6:.1f} million", f"{exact:,}")
