"""Keeping thinking that arrives inside `content` out of the answer."""

import re

_NAMES = ("think", "thinking", "thought", "reasoning")
_TAGS = [f"<{slash}{name}>" for name in _NAMES for slash in ("", "/")]
_TAG = re.compile("|".join(_TAGS))
_QUOTES = tuple("`\"'“‘(")
_SENTENCE_ENDS = ("", *"\n.!?]。")
# Some chat templates open the tag themselves, so that only its end is ever seen. A reply that
# starts like this is held until that end, or its own, shows which it is.
_MUSINGS = (
    *("okay,", "ok,", "alright,", "hmm", "let me ", "let's ", "the user ", "we need ", "we are "),
    *("we must ", "we have ", "i need ", "i should ", "first, i ", "so, ", "thinking process"),
    *("好的，", "嗯，", "首先，用户"),
)


class ThinkingFilter:
    def __init__(self, expect_lone_tag: bool = False) -> None:
        self.saw_lone_tag = False
        self._unread = ""
        self._held = ""
        self._inside = False
        self._holding = True
        self._wary = expect_lone_tag
        self._last_kept = ""
        self._speaks_of_tags = False

    def feed(self, text: str) -> tuple[bool, str]:
        """Whether all that was passed so far turned out to be thinking, and what to pass now."""
        void = False
        self._unread += text
        while tag := _TAG.search(self._unread):
            self._keep(self._unread[: tag.start()])
            self._unread = self._unread[tag.end() :]
            closing = tag[0].startswith("</")
            if not self._inside and self._is_mention(closing):
                self._speaks_of_tags = True
                self._keep(tag[0])
                continue
            if closing and not self._inside:
                void, self.saw_lone_tag = not self._holding, True
                self._held, self._holding, self._last_kept = "", True, ""
            self._inside, self._wary = not closing, False
        start = self._unread.rfind("<")
        if start < 0 or not any(tag.startswith(self._unread[start:]) for tag in _TAGS):
            start = len(self._unread)
        self._keep(self._unread[:start])
        self._unread = self._unread[start:]
        return void, "" if self._holding and self._may_be_musing() else self._release()

    def finish(self) -> str:
        self._keep(self._unread)
        return self._release()

    def _keep(self, text: str) -> None:
        if not self._inside:
            self._held += text
            self._last_kept = (self._last_kept + text).rstrip(" ")[-1:]

    def _is_mention(self, closing: bool) -> bool:
        """A report on reasoning models names these tags. Thinking never opens mid-sentence."""
        if closing:
            return self._speaks_of_tags or self._last_kept in _QUOTES
        return self._last_kept not in _SENTENCE_ENDS

    def _may_be_musing(self) -> bool:
        start = self._held.lstrip()[:20].lower()
        if self.saw_lone_tag:
            return not start
        return self._wary or any(start.startswith(m) or m.startswith(start) for m in _MUSINGS)

    def _release(self) -> str:
        text = self._held.lstrip() if self._holding else self._held
        self._held, self._holding = "", False
        return text
