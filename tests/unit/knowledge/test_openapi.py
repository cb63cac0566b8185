import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from qagpt.errors import InputError
from qagpt.files import write_files
from qagpt.knowledge.gather import API_TOKENS, gather
from qagpt.knowledge.openapi.endpoints import endpoints_of
from qagpt.knowledge.read import read_context
from qagpt.knowledge.relevance import tokens

MODERN = """\
openapi: 3.1.0
servers:
  - {url: "https://{host}/{version}/", variables: {host: {default: a.test}, version: {default: v2}}}
paths:
  /users/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer, example: 4242}}]
    put:
      summary: Replace a user
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
      responses:
        201: {content: {application/json: {schema: {$ref: "#/components/schemas/Loop"}}}}
        409: {content: {application/json: {schema: {properties: {reason: {$ref: "other.yaml#/Reason"}}}}}}
components:
  schemas:
    Loop: {$ref: "#/components/schemas/Loop"}
    User:
      allOf:
        - {required: [on], properties: {on: {type: [boolean, "null"], default: 4242}}}
        - properties: {boss: {$ref: "#/components/schemas/User"}, role: {type: string, enum: [4242]}}
"""
BOMB = "openapi: 3.0.0\na0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)
)


@pytest.fixture
def load(tmp_path):
    def knowledge(text, ticket=""):
        (tmp_path / "api").write_text(text, encoding="utf-8-sig", newline="\r\n")
        return gather(read_context(openapi=tmp_path / "api"), ticket)

    return knowledge


def test_the_outline_has_fields_and_no_expected_values(load):
    assert load(MODERN).api_outline.splitlines() == [
        "- `PUT /v2/users/{id}` Replace a user",
        "  - path: id (integer, required)",
        "  - body (application/json): on (boolean or null, required), boss, role (string)",
        "  - error fields: reason",
    ]


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump])
def test_swagger_has_its_base_path_and_body(load, dump):
    body = {"in": "body", "name": "pet", "schema": {"items": {"properties": {"name": {"type": "string"}}}}}
    paths = {"/pets": {"post": {"parameters": [{"$ref": "#/parameters/a~1b"}]}}, "x-note": {"get": {}}}
    knowledge = load(
        dump({"swagger": "2.0", "basePath": "/v1/", "paths": paths, "parameters": {"a/b": body}})
    )
    assert knowledge.api_outline == "- `POST /v1/pets`\n  - body: [].name (string)"


def test_the_whole_of_a_named_resource_comes_before_what_only_shares_its_words(load):
    wordy = {"summary": "Posting notes with a title", "parameters": [{"in": "query", "name": "title" * 60}]}
    paths = {f"/reports{number}": {"get": wordy} for number in range(300)}
    paths |= {"/notes": {"post": {}}, "/notes/{id}": {"get": {}, "patch": {}, "delete": {}}}

    outline = load(
        json.dumps({"openapi": "3.0.3", "paths": paths}), "Posting a title: POST /notes"
    ).api_outline

    listed = [line.split("`")[1] for line in outline.splitlines() if line.startswith("- ")]
    assert listed[:4] == ["POST /notes", "GET /notes/{id}", "PATCH /notes/{id}", "DELETE /notes/{id}"]
    assert len(listed) == 14


def test_a_large_document_is_ranked_and_cut_but_the_checks_see_all_of_it(load):
    paths = {f"/reports{number}/{{id}}": {"get": {}, "put": {}} for number in range(600)}
    knowledge = load(json.dumps({"openapi": "3.0.3", "paths": paths}), "PUT /reports577/9 is refused.")
    assert knowledge.api_outline.startswith("- `PUT /reports577/{id}`\n- `GET /reports577/{id}`")
    assert knowledge.api_outline.endswith("less relevant operations are not shown.")
    assert tokens(knowledge.api_outline) <= API_TOKENS
    assert len(knowledge.operations) == 1200


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(BOMB, "aliases expand", id="bomb"),
        pytest.param("a: &a [*a]", "aliases expand", id="endless-alias"),
        pytest.param("a: " + "[" * 5000, "100 levels", id="deep-yaml"),
        pytest.param('{"a":' * 101 + "1" + "}" * 101, "100 levels", id="deep-json"),
        pytest.param('{"a":' * 50_000, "100 levels", id="deeper-json"),
        pytest.param(" " * (20 * 1024 * 1024 + 1), "20 MB", id="large"),
        ('{\n"openapi": }', ":2: .* not valid JSON"),
        ("openapi: 3.0.0\n\tpaths: {}", ":2: .* not valid YAML"),
        ("<html>Swagger UI</html>", "not an OpenAPI"),
        ("openapi: 3.0.0", "no operations"),
        ("openapi: 3.0.0\npaths: {/a: {$ref: a.yaml}}", "a.yaml, which is not here"),
    ],
)
def test_refusals_name_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


KEYS = "parameters in name schema properties items allOf responses content servers url security $ref"
SHAPES = st.recursive(
    st.sampled_from([None, True, "body", "#/paths"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
    max_leaves=8,
)


@given(SHAPES)
def test_a_malformed_operation_is_still_listed(shape):
    (endpoint,) = endpoints_of({"paths": {"/a": {"get": shape}}}, "api")
    assert endpoint.operations[0].path.endswith("/a")


def test_a_document_may_span_local_files(tmp_path):
    files = {
        "api/root.yaml": "openapi: 3.1.0\npaths:\n  /crates: {$ref: 'paths/all crates.yaml'}\n"
        "  /lids: {$ref: '../shared.json#/lids'}\ncomponents: {schemas: {Size: {type: integer}}}",
        "api/paths/all crates.yaml": "post:\n  requestBody: {content: {a/b: {schema: {$ref: '#/x-crate'}}}}\n"
        "x-crate:\n  properties:\n    size: {$ref: '../root.yaml#/components/schemas/Size'}\n"
        "    inner: {$ref: './all%20crates.yaml#/x-crate'}",
        "shared.json": '{"lids": {"get": {"$ref": "#/list"}}, "list": {"summary": "All lids"}}',
    }
    write_files(tmp_path, files)
    crates, lids = read_context(openapi=tmp_path / "api" / "root.yaml").endpoints
    assert [(each.method, each.path) for each in crates.operations] == [("POST", "/crates")]
    assert crates.details[0].startswith("body (a/b): size (integer), inner")
    assert lids.operations[0].summary == "All lids"
    (tmp_path / "shared.json").unlink()
    with pytest.raises(InputError, match=r"/lids refers to \.\./shared\.json#/lids, which is not here"):
        read_context(openapi=tmp_path / "api" / "root.yaml")
