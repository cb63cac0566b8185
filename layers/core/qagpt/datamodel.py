"""The base of the data models that handlers import."""

from pydantic import BaseModel, ConfigDict


class DataModel(BaseModel):
    # An invocation uses few of them, so a cold start builds only those.
    model_config = ConfigDict(defer_build=True)
