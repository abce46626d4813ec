import pytest

from ibid.v1.run_pb2 import Run
from ibid_services.query_intelligence import rules
from ibid_services.section_research.calculator import calculate


@pytest.mark.parametrize("said", ["hello!", "Thanks a lot", "Good morning, Ibid", "Привет", "谢谢"])
def test_greetings_are_small_talk(said):
    assert rules.is_small_talk(said)


@pytest.mark.parametrize(
    "said", ["Hi, who built the Eddystone lighthouse?", "Hello Kitty", "OK Go"]
)
def test_a_question_that_begins_like_a_greeting_is_not(said):
    assert not rules.is_small_talk(said)


@pytest.mark.parametrize(
    ("question", "depth", "intent"),
    [
        ("Who built the Eddystone lighthouse?", Run.QUICK, "factual"),
        ("Compare heat pumps and gas boilers", Run.DEEP, "comparison"),
        ("What is the history of the Hanseatic League?", Run.DEEP, "research"),
        ("Why do tides vary, and how are they predicted?", Run.DEEP, "explanation"),
        ("Write a function to merge intervals in Python", None, "coding"),
        ("Wer baute den Leuchtturm?", None, "general"),
    ],
)
def test_rules_choose_a_depth_or_admit_doubt(question, depth, intent):
    assert (rules.depth_of(question), rules.intent_of(question)) == (depth, intent)


def test_an_answer_is_time_sensitive_unless_it_is_plainly_about_the_past():
    assert not rules.is_time_sensitive("Who built the lighthouse in 1759?")
    assert rules.is_time_sensitive("What was the latest result?")
    assert rules.is_time_sensitive("Who runs the lighthouse?")
    assert rules.is_time_sensitive("Did the central bank cut rates?")
    assert rules.is_time_sensitive("Is the model 1080 in stock?")


async def test_the_calculator_does_arithmetic():
    assert await calculate("round(1,250 / 8, 1)") == "round(1250 / 8, 1) = 156.2"


@pytest.mark.parametrize("expression", ["open('x')", "1 / 0", "9 ** 9 ** 9", "(1,", "(1, 2)"])
async def test_the_calculator_refuses_everything_else(expression):
    with pytest.raises(ValueError, match=r"\w"):
        await calculate(expression)
