"""An OpenAI-compatible `/embeddings` on loopback."""

from model_server import ModelServer, Response
from toy_memory import Hashed


class EmbeddingServer(ModelServer):
    def _response(self, entry, path, headers, request):
        assert path == "/v1/embeddings"
        rows = [{"index": n, "embedding": row.tolist()} for n, row in enumerate(Hashed().embed(request["input"]))]
        return (entry(request) if callable(entry) else entry) or Response(200, {"data": rows[::-1]})

    def sent(self):
        return [text for request in self.requests for text in request["input"]]
