"""The one list of Playwright's verbs, for watching, healing and proof, and that of its fixtures."""

from __future__ import annotations

# What is true of a verb:
#   navigates, inputs, reads, waits   what it does
#   types                             its argument is text for a field
#   acts, looks                       its locator is healed as an action's, or as an assertion's. What doesn't
#                                     wait, such as `count`, is neither: for it, finding nothing is an answer.
#   visible                           it needs its element to be visible
#   control                           it reads a control's state, and not its label
_TRAITS = {
    "goto reload go_back go_forward": "navigates",
    "click dblclick tap hover check uncheck set_checked clear select_option": "inputs acts visible",
    "fill": "inputs acts visible types",
    "type press_sequentially": "inputs acts types",
    "press focus set_input_files drag_to": "inputs acts",
    "dispatch_event drag_and_drop": "inputs",
    "blur scroll_into_view_if_needed": "acts",
    "input_value is_checked is_disabled is_editable is_enabled get_attribute": "reads looks control",
    "inner_text inner_html text_content evaluate": "reads looks",
    "all_inner_texts all_text_contents content count is_hidden is_visible title": "reads",
    "wait_for wait_for_selector": "waits looks",
    "expect_navigation wait_for_url": "waits",
}


def _verbs(trait: str) -> set[str]:
    return {verb for verbs, traits in _TRAITS.items() if trait in traits.split() for verb in verbs.split()}


VERBS = {verb for verbs in _TRAITS for verb in verbs.split()}
NAVIGATIONS, INPUTS, READS, TYPING = map(_verbs, ("navigates", "inputs", "reads", "types"))
ACTIONS, READERS, ON_VISIBLE, CONTROL_READERS = map(_verbs, ("acts", "looks", "visible", "control"))
# What makes one locator of another.
BUILDERS = {
    *("locator", "frame_locator", "content_frame", "filter", "nth", "first", "last", "and_", "or_"),
    *(f"get_by_{way}" for way in ("role", "label", "text", "placeholder", "title", "alt_text", "test_id")),
}
# pytest-playwright's fixtures: those that tests take a browser by, and all of them.
BROWSER_FIXTURES = {"page", "context", "browser"}
FIXTURES = (
    rf"{'|'.join(sorted(BROWSER_FIXTURES))}|new_context|playwright|device|launch_browser|output_path"
    r"|browser_(name|channel|type|context_args|type_launch_args)|is_(chromium|firefox|webkit)|connect_options"
)


def is_expectation(verb: str) -> bool:
    return verb.startswith(("to_", "not_to_"))
