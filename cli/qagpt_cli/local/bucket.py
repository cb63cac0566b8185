"""S3's objects, straight from the data folder."""

from html import escape

from werkzeug.wrappers import Request, Response

from qagpt_cli.local.journal import Journal

NO_SUCH_KEY = "<Error><Code>NoSuchKey</Code><Message>There is no such key.</Message></Error>"


def serve_object(journal: Journal, key: str, request: Request) -> Response:
    if not key:
        return _folders(journal, request.args["prefix"])
    if request.method == "PUT":
        journal.write("object", key, request.get_data())
        return Response()
    if request.method == "DELETE":
        journal.erase("object", key)
        return Response(status=204)
    content = journal.find("object", key)
    if content is None:
        return Response(NO_SUCH_KEY, 404, content_type="application/xml")
    return Response(content, content_type=request.args.get("response-content-type", "binary/octet-stream"))


def _folders(journal: Journal, prefix: str) -> Response:
    """The store lists nothing else."""
    names = {key.removeprefix(prefix).partition("/")[0] for key in journal.keys("object", prefix)}
    listed = "".join(
        f"<CommonPrefixes><Prefix>{escape(prefix + name)}/</Prefix></CommonPrefixes>"
        for name in sorted(names)
    )
    return Response(f"<ListBucketResult>{listed}</ListBucketResult>", content_type="application/xml")
