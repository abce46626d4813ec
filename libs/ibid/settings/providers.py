"""Model providers and routing."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, SecretStr


def split_chain(names: Any) -> Any:
    if isinstance(names, str):
        return [name.strip() for name in names.split(",") if name.strip()]
    return names


def _key(variable: str, provider: str) -> Any:
    return Field(None, validation_alias=variable, description=f"Enables {provider}.")


def _address(variable: str, description: str) -> Any:
    return Field(None, validation_alias=variable, pattern="^https?://[^/]", description=description)


class ProviderSettings(BaseModel):
    model: Annotated[list[str], BeforeValidator(split_chain)] = Field(
        [],
        description="`provider/id`, or a chain of them, for every role. No other provider is then "
        "called.",
    )
    fast_model: Annotated[list[str], BeforeValidator(split_chain)] = Field(
        [], description="The same, for triage and search queries only."
    )
    nvidia_api_key: SecretStr | None = _key("NVIDIA_API_KEY", "NVIDIA NIM")
    openrouter_api_key: SecretStr | None = _key("OPENROUTER_API_KEY", "OpenRouter")
    openai_api_key: SecretStr | None = _key("OPENAI_API_KEY", "OpenAI")
    groq_api_key: SecretStr | None = _key("GROQ_API_KEY", "Groq")
    gemini_api_key: SecretStr | None = _key("GEMINI_API_KEY", "Gemini")
    anthropic_api_key: SecretStr | None = _key("ANTHROPIC_API_KEY", "Anthropic")
    xai_api_key: SecretStr | None = _key("XAI_API_KEY", "xAI")
    nvidia_base_url: str | None = _address("NVIDIA_BASE_URL", "Moves NVIDIA NIM.")
    openrouter_base_url: str | None = _address("OPENROUTER_BASE_URL", "Moves OpenRouter.")
    openai_base_url: str | None = _address("OPENAI_BASE_URL", "Moves OpenAI.")
    groq_base_url: str | None = _address("GROQ_BASE_URL", "Moves Groq.")
    gemini_base_url: str | None = _address("GEMINI_BASE_URL", "Moves Gemini.")
    anthropic_base_url: str | None = _address("ANTHROPIC_BASE_URL", "Moves Anthropic.")
    xai_base_url: str | None = _address("XAI_BASE_URL", "Moves xAI.")
    ollama_base_url: str | None = _address("OLLAMA_BASE_URL", "Where Ollama listens.")
    llamacpp_base_url: str | None = _address("LLAMACPP_BASE_URL", "Where llama.cpp listens.")
    vllm_base_url: str | None = _address("VLLM_BASE_URL", "Where vLLM listens.")
    provider_proxy: SecretStr | None = Field(
        None,
        description="An `http://`, `https://` or `socks5://` proxy for hosted model providers. "
        "Unset: `HTTPS_PROXY`, `HTTP_PROXY` or `ALL_PROXY`.",
    )
    share_files_with_free_models: bool = Field(
        False,
        description="Whether text from users' files may go to OpenRouter's free models, which may "
        "log it.",
    )
    providers: dict[str, dict[str, Any]] = Field(
        {},
        repr=False,  # it may hold keys
        description="Adds or changes providers of the routing table; see docs/models.md. In the "
        "environment, one variable for each field: `IBID_PROVIDERS__LAB__API_KEY`.",
    )
    models: dict[str, dict[str, Any]] = Field(
        {}, description="Adds or changes models of the routing table, by `provider/id`."
    )
    roles: dict[str, dict[str, Any]] = Field(
        {}, description="Changes a role's `chain`, `output_tokens` or `seconds`."
    )
