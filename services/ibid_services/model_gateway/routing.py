"""Which models a call may go to, and in what order."""

from functools import lru_cache

from ibid.errors import BadSetting, InvalidInput, NoModel
from ibid.settings import Settings
from ibid.settings.providers import split_chain
from ibid.v1.spending_pb2 import Spending
from ibid_services.model_gateway.table import Model, Provider, Role, Table

_FAST_ROLE = "triage"
_LONGEST_NAMED_CHAIN = 8


class Router:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._table = settings, Table(settings)
        self.model = lru_cache(256)(self._table.model)
        self.roles = self._table.roles
        named = [self.model(name).provider for name in settings.model + settings.fast_model]
        for provider in named:
            if not provider.local and provider.name not in self._table.configured:
                raise BadSetting(
                    f"A model of {provider.name} is named, but that provider has no key.",
                    f"Set {provider.name.upper()}_API_KEY, or name another model.",
                )
        others = [] if settings.model else self._table.configured
        self.enabled: dict[str, Provider] = {
            name: self._table.providers[name] for name in [*(p.name for p in named), *others]
        }

    def role(self, name: str) -> Role:
        """A plan may give a section a role that the table lacks."""
        return self.roles.get(name) or self.roles["general"]

    def chain(self, role: str, spending: Spending) -> list[Model]:
        """Empty when no model is configured."""
        choices = [split_chain(spending.model), self._settings.model]
        if role == _FAST_ROLE:
            choices.insert(0, split_chain(spending.fast_model))
            choices.insert(2, self._settings.fast_model)
        names = next(filter(None, choices), None) or self._from_table(role)
        if len(names) > _LONGEST_NAMED_CHAIN:
            raise InvalidInput("The chain is too long.", f"Name {_LONGEST_NAMED_CHAIN} or fewer.")
        try:
            chain = [self.model(name) for name in dict.fromkeys(names)]
        except BadSetting as error:  # the operator's names were checked at start
            raise InvalidInput(str(error)) from None
        for model in chain:
            if model.provider.name not in self.enabled:
                raise InvalidInput(
                    f"The provider {model.provider.name} is not enabled here.",
                    "Choose a model from `ibid models`, or set that provider's key.",
                )
        return chain

    def chain_to_call(self, role: str, spending: Spending, private: bool) -> list[Model]:
        if not (chain := self.chain(role, spending)):
            raise NoModel(
                "No model is configured.",
                "Set a key such as NVIDIA_API_KEY, or name a local model: IBID_MODEL=ollama/NAME.",
            )
        if private and not self._settings.share_files_with_free_models:
            chain = [model for model in chain if not model.free]
        if not chain:
            raise NoModel(
                "Text from your files is kept from free models, which may log it.",
                "Name another model, or set IBID_SHARE_FILES_WITH_FREE_MODELS=true.",
            )
        return chain

    def rotation(self, model: Model) -> list[Model]:
        """The free models that can stand in for this one."""
        stand_ins = model.provider.rotation if model.free else ()
        return [self.model(f"{model.provider.name}/{other}") for other in stand_ins]

    def known(self) -> list[str]:
        names = [*self._settings.model, *self._settings.fast_model, *self._table.registry]
        return [name for name in dict.fromkeys(names) if self._is_enabled(name)]

    def _from_table(self, role: str) -> list[str]:
        """A provider's default, which may cost money, is never a fallback for another provider."""
        names = [name for name in self.role(role).chain if self._is_enabled(name)]
        if names:
            first = self.model(names[0])
            if len(names) == 1 and first.free and first.provider.default_model:
                names.append(f"{first.provider.name}/{first.provider.default_model}")
            return names
        for provider in self.enabled.values():
            fast = provider.default_fast_model if role == _FAST_ROLE else ""
            if default := fast or provider.default_model:
                return [f"{provider.name}/{default}"]
        return []

    def _is_enabled(self, name: str) -> bool:
        return name.partition("/")[0] in self.enabled
