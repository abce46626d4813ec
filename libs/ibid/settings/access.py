"""Who may sign in, and on what terms."""

from pydantic import BaseModel, Field, HttpUrl


class AccessSettings(BaseModel):
    open_registration: bool = Field(
        False, description="Let anyone who can reach Ibid make an account, and spend your keys."
    )
    session_days: float = Field(30, gt=0, le=400, description="How long a sign-in lasts.")
    google_client_id: str = Field(
        "", description="The id of an OAuth web client, to offer Google sign-in."
    )
    google_domains: list[str] = Field(
        [],
        description="Google Workspace domains whose members get an account when they first sign "
        "in with Google, even while registration is closed.",
    )
    google_keys_url: HttpUrl = Field(
        HttpUrl("https://www.googleapis.com/oauth2/v3/certs"),
        description="Where Google's signing keys are fetched from, should you need a mirror.",
    )
    terms: str = Field("", description="Your terms of use, as plain text for the sign-in page.")
    privacy: str = Field("", description="Your privacy notice, likewise.")
