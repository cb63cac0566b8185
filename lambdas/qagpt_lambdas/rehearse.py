"""One turn of the walk through the application, which finds the locators for the approved scenarios."""

from qagpt.stages.handler import stage_handler
from qagpt.stages.rehearse import rehearse

handler = stage_handler("rehearse", rehearse)
