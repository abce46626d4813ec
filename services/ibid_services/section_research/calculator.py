"""Arithmetic that a model asks for, done in a sandbox."""

import re

# Numbers and operators alone, so that a reader can see every input of a figure.
_ARITHMETIC = re.compile(r"(?:[\d\s.,+\-*/%()]|round|min|max|abs){1,300}")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


async def calculate(expression: str) -> str:
    """Returns `expression = result`, or raises ValueError with words that a model can act on."""
    from pydantic_monty import AsyncMonty, MontyError, ResourceLimits

    expression = _THOUSANDS.sub("", expression.strip())
    if not _ARITHMETIC.fullmatch(expression):
        raise ValueError("use only numbers, + - * / ** %, brackets, round, min, max and abs")
    limits = ResourceLimits(max_feed_duration_secs=1, max_memory=16 << 20)
    try:
        async with AsyncMonty() as pool, pool.checkout(limits=limits) as session:
            result = await session.feed_run(f"float({expression})")
    except MontyError as error:
        raise ValueError(str(error)[:200]) from None
    return f"{expression} = {result:.10g}"
