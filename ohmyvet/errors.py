"""The one exception that users are meant to see."""


class OhMyVetError(Exception):
    """Something that the user can mend. The message names the cause and the next step.

    `code` is a stable word for scripts, such as `usage`, `config` or `unreadable`.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
