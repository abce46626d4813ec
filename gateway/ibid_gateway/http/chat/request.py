"""A chat request, as a run."""

from typing import Literal

from pydantic import BaseModel, Field

from ibid.errors import InvalidInput, NotFound
from ibid.v1.plan_pb2 import Turn
from ibid.v1.research_pb2 import CreateRunRequest
from ibid.v1.run_pb2 import Run
from ibid_gateway.http.attended import MOST_TURNS, File
from ibid_gateway.http.bodies import from_base64

MODELS = {"ibid": Run.AUTO, "ibid-quick": Run.QUICK, "ibid-deep": Run.DEEP, "ibid-pro": Run.PRO}


class ChatFile(BaseModel):
    filename: str = Field(min_length=1)
    file_data: str = Field(description="Base64, bare or as a data URL.")


class ChatPart(BaseModel):
    type: Literal["text", "file"]
    text: str = ""
    file: ChatFile | None = None


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: list[ChatPart] | str | None = None

    @property
    def parts(self) -> list[ChatPart]:
        if isinstance(self.content, list):
            return self.content
        return [ChatPart(type="text", text=self.content or "")]

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if part.text)


class ChatStreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatResponseFormat(BaseModel):
    type: Literal["text"]


class ChatRequest(BaseModel):
    """Other fields of the protocol, such as `temperature` and `tools`, are ignored."""

    model: str = Field(description="`ibid`, `ibid-quick`, `ibid-deep` or `ibid-pro`.")
    messages: list[ChatMessage] = Field(min_length=1, description="The last is the question.")
    stream: bool | None = Field(None, description="Whether to send each section as it is final.")
    stream_options: ChatStreamOptions | None = None
    n: Literal[1] | None = None
    response_format: ChatResponseFormat | None = None
    user: str | None = Field(None, description="Kept as the run's `label`.")


def depth_of(model: str) -> "Run.Depth.ValueType":
    if model not in MODELS:
        raise NotFound(f"There is no model {model!r:.80}.", f"Use one of {', '.join(MODELS)}.")
    return MODELS[model]


def run_for(chat: ChatRequest) -> CreateRunRequest:
    *earlier, last = chat.messages
    if last.role != "user":
        raise InvalidInput("The last message is not the user's.", "End with the question.")
    # A system message is what the user wants too, and runs know only the two speakers.
    history = [
        Turn(role="assistant" if message.role == "assistant" else "user", content=message.text)
        for message in earlier
        if message.text and message.role not in ("tool", "function")
    ]
    return CreateRunRequest(
        question=last.text,
        depth=depth_of(chat.model),
        history=history[-MOST_TURNS:],
        label=chat.user or "",
    )


def files_of(chat: ChatRequest) -> list[File]:
    files = []
    for file in (part.file for each in chat.messages for part in each.parts if part.file):
        if (data := from_base64(file.file_data)) is None:
            raise InvalidInput(f"{file.filename!r:.80} is not in base64.", "Encode its bytes.")
        files.append((file.filename, data))
    return files
