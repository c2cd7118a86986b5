"""Settings: flags or arguments first, then `SOFAR_*` variables, then `sofar.toml` in the working folder."""

import os
import tomllib
from difflib import get_close_matches
from math import inf
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from sofar_agent.errors import InputError
from sofar_agent.files import explain, read_text
from sofar_agent.motion.paths.limits import Limits
from sofar_agent.perception.models.hub import check_device_name
from sofar_agent.planners.providers import Provider, is_web_address, split_model, without_secrets
from sofar_agent.planners.tuned.folder import is_tuned

SETTINGS_FILE = Path("sofar.toml")
PATH_SETTINGS = {"scene", "robot", "checkpoint", "image", "depth", "camera", "sam_model"}
RECORD_SETTINGS = {"record", "record_fps", "record_width_px"}
NO_LESSONS = "off"
OTHER_VARIABLES = {"simpler_python"}
"""`SOFAR_*` variables that one command reads, and that are no settings."""
LIMIT_WORDS = {"fence": "fence_m", "speed": "speed_share", "approval": "approval", "approve": "approval"}
"""A variable with such a word in its name was meant as a limit, however the rest is spelt."""
NEAR_MISS_RATIO = 0.75
"""Two swapped letters in a name of four score this. HOME against MODEL scores 0.67."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SOFAR_", env_ignore_empty=True, extra="forbid", frozen=True, allow_inf_nan=False
    )

    scene: str = "desk"
    robot: str = "panda"
    seed: int = Field(0, ge=0, lt=2**31)
    viewer: str | None = None
    image: str | None = None
    depth: str | None = None
    camera: str | None = None
    cameras: str | None = None
    sensors: Literal["stereo", "ideal", "webcam"] = "stereo"
    depth_noise: float = Field(0.0, ge=0, le=10)

    model: str | None = None
    base_url: str | None = None
    api_key: SecretStr | None = None
    timeout_s: float = Field(300.0, gt=0)
    retries: int = Field(2, ge=0, le=10)
    tracing: bool = False
    max_turns: int = Field(12, ge=1, le=200)
    max_pictures: int = Field(2, ge=0, le=20)
    max_context_chars: int = Field(40_000, ge=1000)
    max_reply_tokens: int = Field(8192, ge=16)

    reasoning_steps: bool = True

    preset: Literal["paper"] | None = None
    detector: str | None = None
    orientation: str | None = None
    checkpoint: str | None = None
    grasper: str = "auto"
    extra_views: bool = True
    vlm_arrows: bool = True
    use_symmetry: bool = True
    read_print: bool = True
    lessons: str | None = None

    memory: bool = True
    approval: bool | None = None
    fence_m: tuple[float, float, float, float, float, float] | None = None
    speed_share: float = Field(1.0, gt=0, le=1)
    tool_speed_m_s: float | None = Field(None, gt=0)

    record: str | None = None
    record_fps: int = Field(15, ge=1, le=50)
    record_width_px: int = Field(320, ge=64, le=1920)

    device: str = "auto"
    naming_model: str = "google/siglip2-base-patch16-224"
    reading_model: str = "HuggingFaceTB/SmolVLM-500M-Instruct"
    patch_model: str = "facebook/dinov2-small"
    naming_cache: str | None = None
    sam_model: str = "facebook/sam2.1-hiera-tiny"
    flexiv_python: str | None = None
    florence_model: str = "florence-community/Florence-2-base"
    dino_model: str = "IDEA-Research/grounding-dino-tiny"
    depth_model: str | None = None
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"

    @field_validator("device")
    @classmethod
    def _is_a_device(cls, device: str) -> str:
        return check_device_name(device)

    @field_validator("base_url")
    @classmethod
    def _is_a_web_address(cls, url: str | None) -> str | None:
        if url is not None and not is_web_address(url):
            raise ValueError("it must look like http://127.0.0.1:8000/v1")
        return url

    @field_validator("fence_m")
    @classmethod
    def _is_a_box(cls, fence: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if fence is not None and any(low >= high for low, high in zip(fence[:3], fence[3:], strict=True)):
            raise ValueError("give the lowest x, y and z, and then the highest")
        return fence

    @field_validator("api_key")
    @classmethod
    def _is_one_word(cls, key: SecretStr | None) -> SecretStr | None:
        return key and SecretStr(key.get_secret_value().strip())

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _read_settings_file())

    @classmethod
    def stored_fields(cls) -> set[str]:
        """A run folder keeps no key, names no program or dataset, and cannot waive approval or trace."""
        return set(cls.model_fields) - {
            "api_key",
            "approval",
            "flexiv_python",
            "tracing",
            "lessons",
            *RECORD_SETTINGS,
        }

    def stored(self) -> dict[str, Any]:
        """With whole paths, so that the run can be resumed from anywhere."""
        values = self.model_dump(mode="json", include=self.stored_fields(), exclude_defaults=True)
        for name in values.keys() & PATH_SETTINGS:
            if Path(values[name]).expanduser().is_file():
                values[name] = str(Path(values[name]).expanduser().resolve())
        if self.tuned_folder is not None:
            values["model"] = str(self.tuned_folder)
        if self.base_url is not None or (self.uses_vlm and self.endpoint_url != self.provider.url):
            values["base_url"] = without_secrets(self.endpoint_url)
        # These hold even if sofar.toml names others by then.
        return {"scene": self.scene, "robot": self.robot, "seed": self.seed, "sensors": self.sensors} | values

    @property
    def limits(self) -> Limits:
        x0, y0, z0, x1, y1, z1 = self.fence_m or (-inf, -inf, -inf, inf, inf, inf)
        return Limits((x0, y0, z0), (x1, y1, z1), self.speed_share, self.tool_speed_m_s or inf)

    @property
    def uses_vlm(self) -> bool:
        """A key alone never chooses one, so that no picture leaves the machine unasked."""
        return self.model != "offline" and bool(self.model or self.base_url) and self.tuned_folder is None

    @property
    def tuned_folder(self) -> Path | None:
        """A tuned model plans on this machine. With a URL, a path is the server's name for its model."""
        if self.model is None or self.base_url is not None or not is_tuned(self.model):
            return None
        return Path(os.path.expanduser(self.model)).resolve()  # noqa: PTH111 (~nobody is no error here)

    @property
    def lessons_folder(self) -> Path | None:
        """Where the directions that the user teaches are kept, unless that is turned off."""
        if self.lessons:
            return None if self.lessons == NO_LESSONS else Path(os.path.expanduser(self.lessons))  # noqa: PTH111
        return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "sofar" / "lessons"

    @property
    def is_stereo(self) -> bool:
        """Whether the simulated sensors have a real one's faults."""
        return self.sensors != "ideal"

    @property
    def has_depth(self) -> bool:
        return self.sensors != "webcam"

    @property
    def camera_names(self) -> list[str]:
        return [name.strip() for name in (self.cameras or "").split(",") if name.strip()]

    @property
    def provider(self) -> Provider:
        """Whose protocol a connected VLM speaks."""
        return split_model(self.model or "")[0]

    @property
    def endpoint_url(self) -> str:
        """Where requests to a connected VLM go."""
        return self.base_url or self.provider.usual_url(checked=self.uses_vlm)

    @property
    def key(self) -> str | None:
        """The key that the endpoint is sent, if any."""
        if self.api_key:
            return self.api_key.get_secret_value() or None
        return self.provider.key() if self.provider.may_have_account(self.endpoint_url) else None


def _refuse_misspelt_variables() -> None:
    """Raise InputError for a `SOFAR_*` variable that nearly names a setting. Others may be the user's own."""
    for variable, value in os.environ.items():
        prefix, _, name = variable.lower().partition("_")
        if prefix != "sofar" or not value or name in Settings.model_fields or name in OTHER_VARIABLES:
            continue
        if meant := _setting_like(name):
            raise InputError(
                f"The variable {variable} names no setting. Did you mean SOFAR_{meant.upper()}? Rename it, "
                "or unset it."
            )


def _setting_like(name: str) -> str | None:
    """Find the setting that a name is a part of, or a misspelling of."""
    settings = list(Settings.model_fields)
    words = name.split("_")
    longer = [setting for setting in settings if set(words) <= set(setting.split("_"))]
    if longer:
        return get_close_matches(name, longer, n=1, cutoff=0)[0]
    spellings = {setting: setting for setting in settings} | LIMIT_WORDS
    if near := get_close_matches(name, spellings, n=1, cutoff=NEAR_MISS_RATIO):
        return spellings[near[0]]
    return next((LIMIT_WORDS[word] for word in words if word in LIMIT_WORDS), None)


def _read_settings_file() -> dict[str, Any]:
    if not SETTINGS_FILE.exists():
        return {}
    try:
        return tomllib.loads(read_text(SETTINGS_FILE))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{SETTINGS_FILE} cannot be read: {error}. Mend that line.") from error


def load_settings(**given: Any) -> Settings:
    """A value of None means that the caller did not set it."""
    _refuse_misspelt_variables()
    chosen: dict[str, Any] = {
        name: str(v) if isinstance(v, Path) else v for name, v in given.items() if v is not None
    }
    try:
        return Settings(**chosen)
    except ValidationError as error:
        raise InputError(
            f"Bad setting {explain(error, Settings)} Check the flags, SOFAR_* variables and {SETTINGS_FILE}."
        ) from None
