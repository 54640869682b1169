"""A chat endpoint on loopback that reads each request and says "yes" after LATENCY seconds. Prints its address."""

import asyncio
import socket
import sys

from aiohttp import web

REPLY = {
    "id": "stand-in",
    "object": "chat.completion",
    "created": 0,
    "model": "stand-in",
    "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "yes"}}],
    "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
}


async def complete(request: web.Request) -> web.Response:
    async for _ in request.content.iter_any():
        pass
    await asyncio.sleep(float(sys.argv[1]))
    return web.json_response(REPLY)


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(app, sock=listener, print=None)
