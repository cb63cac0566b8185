"""Stage 1: gather what the team knows, analyse the ticket, and ask about what is unclear."""

from dataclasses import replace

from qagpt.authors.base import Analysis
from qagpt.documents.kinds import Kind
from qagpt.knowledge.bundle import Knowledge
from qagpt.knowledge.context import TeamContext
from qagpt.knowledge.gather import gather
from qagpt.knowledge.matching import paraphrased
from qagpt.knowledge.pages import pages_named
from qagpt.knowledge.profile import domain_name
from qagpt.markdown.syntax import pieces
from qagpt.stages.authoring import Meter, authoring
from qagpt.stages.briefing import brief_for
from qagpt.stages.joining import home_for, take_if_unchanged
from qagpt.stages.paraphrases import meanings_of
from qagpt.stages.runner_client import snapshot_pages
from qagpt.stages.work import Work
from qagpt.state import RunState

MAX_QUESTIONS = 5


def clarify(work: Work) -> RunState:
    knowledge = work.objects.knowledge.find() or gather_knowledge(work)
    if unchanged := take_if_unchanged(work, knowledge.home):
        return unchanged
    number = work.state.batches + 1
    analysis = work.objects.analysis(number).find()
    if analysis is None:
        with authoring(Meter(work, number)) as author:
            analysis = author.clarify(replace(brief_for(work, Kind.SPEC), knowledge=knowledge))
        analysis.questions = analysis.questions[:MAX_QUESTIONS]
        work.objects.analysis(number).put(analysis)
    _file_under_domain(work, knowledge, analysis)
    state = work.state.but(rehearses=_rehearses(work, analysis))
    return state.but(confidence=analysis.confidence, questions=len(analysis.questions))


def gather_knowledge(work: Work) -> Knowledge:
    ticket = work.request.ticket
    text = f"{ticket.title}\n\n{ticket.description}"
    context = work.objects.context.find() or TeamContext()
    knowledge = gather(context, text)
    knowledge.home = home_for(work.request, context)
    knowledge.library += work.team.library(without_req_id=work.run.req_id)
    if meanings := meanings_of(knowledge.library, work):
        knowledge.paraphrased = paraphrased(text, knowledge.library, meanings)
    paths = pages_named(text)
    if paths and work.target.base_url and work.services.settings.has_model:
        knowledge.pages = snapshot_pages(work, paths)
    work.objects.knowledge.put(knowledge)
    return knowledge


def _rehearses(work: Work, analysis: Analysis) -> bool:
    is_prose = work.services.settings.has_model and analysis.test_kind == "unknown"
    has_steps = any(
        fence and fence.language == "steps" for _, fence in pieces(work.request.ticket.description)
    )
    is_in_browser = analysis.test_kind == "ui_e2e" or is_prose or has_steps
    return bool(work.target.base_url) and work.request.execute and is_in_browser


def _file_under_domain(work: Work, knowledge: Knowledge, analysis: Analysis) -> None:
    """The domain picks the reviewers, and whose past feedback the author hears."""
    domain = domain_name(work.request.project.domain or analysis.domain)
    work.services.runs.update(work.state, domain=domain)
    feedback = [f"On a {f.kind.label}: {f.text}" for f in work.team.feedback(domain)]
    if feedback != knowledge.past_feedback:
        work.objects.knowledge.put(knowledge.model_copy(update={"past_feedback": feedback}))
