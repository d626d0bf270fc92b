"""Typed exceptions. Those that an agent lets out name the way its episode ends."""


class InputError(ValueError):
    """A file or option is wrong. The message names it and the cause. It stops a run rather than failing an episode."""


class GaveUp(Exception):
    """The agent has nothing left to try. Ending: `gave_up`."""


class FormatError(Exception):
    """The model's reply could not be read, even after one repair. Ending: `format_error`."""


class ContextOverflow(Exception):
    """The prompt does not fit the model, or was silently cut. Ending: `context_overflow`."""


class InfrastructureError(Exception):
    """A server, disk or simulator failed. Ending: `infrastructure_error`, the only one that is tried again."""


class QuotaExhausted(InfrastructureError):
    """No further call can succeed until the user acts. The run stops, and can be resumed."""


class RequestRefused(InfrastructureError):
    """A working server will not answer this one request, so trying again is no use. Ending: `request_refused`.

    A handler that tries an `InfrastructureError` again must test for this class first.
    """
