"""What the package raises and warns of."""


class TenonError(Exception):
    """A refusal or a failure. `code` is one of the REST API's, such as `CONFLICT`."""

    # The default lets a DataLoader rebuild a worker's error from its text alone.
    def __init__(self, detail: str, code: str = "FAILED") -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code


class DigestError(TenonError):
    """A block's file is not the one that was indexed."""


class TenonWarning(UserWarning):
    """A job has succeeded or reading goes on, but there is something to know."""
