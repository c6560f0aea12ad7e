"""What Tiller is measured against: `python drive.py conventional|tuned|floor MODEL PORT`.

conventional  python-socketio on eventlet, Pillow and `model.predict`, as students write it
tuned         the same server, with OpenCV and LiteRT
floor         OpenCV and LiteRT on plain websockets: the least that one process can do
"""

import base64
import io
import json
import sys
import zipfile

import numpy as np

ROWS = slice(50, 140)
SET_SPEED = 25.0


def with_keras(path):
    import keras
    from PIL import Image

    model = keras.models.load_model(path)

    def steer(jpeg):
        image = np.asarray(Image.open(io.BytesIO(jpeg)))
        return float(model.predict(image[None, ROWS], batch_size=1, verbose=0)[0, 0])

    return steer


def with_litert(path):
    import cv2
    from ai_edge_litert.interpreter import Interpreter

    with zipfile.ZipFile(path) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".tflite"))
        model = Interpreter(model_content=archive.read(name), num_threads=1)
    model.allocate_tensors()
    (source,), (result,) = model.get_input_details(), model.get_output_details()

    def steer(jpeg):
        image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
        model.set_tensor(source["index"], image[None, ROWS].astype(source["dtype"]))
        model.invoke()
        return float(model.get_tensor(result["index"])[0, 0])

    return steer


class Driver:
    def __init__(self, steer):
        self.steer, self.integral = steer, 0.0

    def answer(self, telemetry):
        error = SET_SPEED - float(telemetry["speed"])
        self.integral += error
        steering = self.steer(base64.b64decode(telemetry["image"]))
        return {"steering_angle": str(steering), "throttle": str(0.1 * error + 0.002 * self.integral)}


def serve_socketio(driver, port):
    import eventlet
    import eventlet.wsgi
    import flask
    import socketio

    class Server(socketio.Server):
        def _handle_eio_connect(self, eio_sid, environ):  # The simulator never joins by itself.
            super()._handle_eio_connect(eio_sid, environ)
            self._handle_eio_message(eio_sid, "0")

    server = Server()
    server.on("telemetry", lambda sid, data: server.emit("steer", driver.answer(data), to=sid))
    application = socketio.WSGIApp(server, flask.Flask(__name__))
    eventlet.wsgi.server(eventlet.listen(("127.0.0.1", port)), application, log_output=False)


def serve_websockets(driver, port):
    import asyncio

    from websockets.asyncio.server import serve

    async def talk(socket):
        async for text in socket:
            if text.startswith("42"):
                await socket.send("42" + json.dumps(["steer", driver.answer(json.loads(text[2:])[1])]))

    async def run():
        async with serve(talk, "127.0.0.1", port, compression=None, ping_interval=None) as server:
            await server.serve_forever()

    asyncio.run(run())


if __name__ == "__main__":
    kind, model_path, port_text = sys.argv[1:]
    load = with_keras if kind == "conventional" else with_litert
    (serve_websockets if kind == "floor" else serve_socketio)(Driver(load(model_path)), int(port_text))
