"""How well the library matches paraphrases, and whether it mistakes an opposite for one.

    python -m benchmarks.paraphrases [FILE] [--verbose]

FILE is a JSON list of {"original", "paraphrase", "opposite"}, and all its originals form one library.
The embeddings are those that QAGPT_EMBEDDINGS names, or the local model's if it is not set.
"""

import argparse
from collections import Counter
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from qagpt.errors import QaGptError
from qagpt.knowledge.bundle import Standard
from qagpt.knowledge.matching import match
from qagpt.knowledge.meanings import Meanings
from qagpt.providers.embeddings import Embedder
from qagpt_cli.environment import command_settings

TUNING_SET = Path(__file__).with_suffix(".json")


class Triple(BaseModel):
    original: str
    paraphrase: str
    opposite: str


def measure(triples: list[Triple], meanings: Meanings | None, *, verbose: bool = False) -> list[str]:
    library = [Standard(id=f"R-{at}", text=each.original, source="") for at, each in enumerate(triples, 1)]
    if meanings:
        meanings.learn(standard.text for standard in library)
    found: Counter[str] = Counter()
    opposites, strays = [], []
    for triple, own in zip(triples, library, strict=True):
        best = match(triple.paraphrase, library, meanings)
        if best.standard == own:
            found[best.decision] += 1
        elif verbose:
            print(f"missed at {best.score}: {triple.paraphrase}")
        if match(triple.opposite, library, meanings).decision == "use_as_is":
            opposites.append(triple.opposite)
        # A matcher that always names its nearest entry would find every paraphrase.
        strays.append(match(triple.paraphrase, [each for each in library if each != own], meanings).decision)
    decisions = ", ".join(f"{count} {decision}" for decision, count in found.most_common())
    share = found.total() / len(triples)
    return [
        f"paraphrases found: {found.total()} of {len(triples)}, {share:.0%} ({decisions or 'none'})",
        f'opposites called "use as is": {len(opposites)} of {len(triples)}',
        *(f"  {text}" for text in opposites),
        f"matched to another entry once their own is gone: {len(strays) - strays.count('new')} "
        f"({strays.count('adapt')} adapt)",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, default=TUNING_SET, metavar="FILE")
    parser.add_argument("--verbose", action="store_true", help="print each paraphrase that was missed")
    arguments = parser.parse_args()
    settings = command_settings()
    if settings.qagpt_embeddings == "off":
        settings = settings.model_copy(update={"qagpt_embeddings": "local"})
    embedder = Embedder(settings)
    try:
        triples = TypeAdapter(list[Triple]).validate_json(arguments.file.read_text(encoding="utf-8-sig"))
        if not triples:
            parser.error(f"{arguments.file} lists nothing.")
        print("By words alone", *measure(triples, None), sep="\n  ")
        print(
            f"With {embedder.model_id}",
            *measure(triples, Meanings(embedder), verbose=arguments.verbose),
            sep="\n  ",
        )
    except (OSError, QaGptError, ValidationError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
