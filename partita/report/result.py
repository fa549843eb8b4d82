"""The base class of results that show their document at a prompt and in a notebook."""

from abc import ABC, abstractmethod

from partita.report.document import Document


class Documented(ABC):
    @abstractmethod
    def document(self) -> Document:
        """What the result says, for any renderer."""

    def __repr__(self) -> str:
        from partita.report.render.terminal import plain_text

        return plain_text(self.document())

    def _repr_html_(self) -> str:
        from partita.report.render.html import notebook_html

        return notebook_html([self.document()])
