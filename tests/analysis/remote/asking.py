from contextlib import closing

from xreftui.analysis.remote.answerer import RemoteAnswerer
from xreftui.analysis.remote.remote import Remote
from xreftui.analysis.remote.spec import RemoteSpec
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Inquiry, Question, Relation


class Answer:
    """All that one question gave, up to its failure if it had one."""

    def __init__(self, server, name="grow", relation=Relation.REFERENCES, patient=True, **spec):
        self.hits, self.error, unseen = [], None, set()
        inquiry = Inquiry(report_blind_spot=unseen.add, patient=patient)
        try:
            with closing(Remote(RemoteSpec("code", getattr(server, "url", server), **spec))) as remote:
                for hits in RemoteAnswerer(remote).answer(Question((name,), relation), inquiry):
                    self.hits += hits
        except XreftuiError as error:
            self.error = str(error)
        self.blind_spots = sorted(map(str, unseen))
        self.places = sorted((hit.path.rpartition("/")[2], hit.line) for hit in self.hits)


def many_files(count):
    return {f"garden/bed{n:04}.c": b"void bed%d(void)\n{\n\tgrow(0);\n}\n" % n for n in range(count)}
