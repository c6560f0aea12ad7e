// As much of a Socket.IO client as the page needs: one WebSocket, text events, and redialling.

const OPEN = "0",
  PING = "2",
  PONG = "3",
  CONNECT = "40",
  EVENT = "42";
const REDIAL_MS = 1000;

let line = null;

export function connect(handlers) {
  const socket = new WebSocket(`ws://${location.host}/socket.io/?EIO=4&transport=websocket`);
  socket.onmessage = ({ data }) => {
    if (data.startsWith(EVENT)) {
      const [name, payload] = JSON.parse(data.slice(EVENT.length));
      handlers[name](payload);
    } else if (data.startsWith(CONNECT)) {
      line = socket;
      handlers.connect();
    } else if (data.startsWith(OPEN)) socket.send(CONNECT);
    else if (data === PING) socket.send(PONG);
  };
  socket.onclose = () => {
    line = null;
    handlers.disconnect();
    setTimeout(connect, REDIAL_MS, handlers);
  };
}

// Nothing is kept for later: an old order must not reach a graph that starts afterwards.
export function wish(type, fields = {}) {
  if (line?.readyState === WebSocket.OPEN) line.send(EVENT + JSON.stringify(["wish", { type, ...fields }]));
}
