"""Render the verdict's files."""

from qagpt.stages.handler import stage_handler
from qagpt.stages.report import report
from qagpt.web.report import render_report

handler = stage_handler("report", lambda work: report(work, render_report))
