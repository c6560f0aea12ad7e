args:
  model: null  # The newest steering model in models/, else the shipped one.

nodes:
  preprocess:
    type: nodes.preprocess:Preprocess
    model: ${model}
  steering:
    type: nodes.steering:SteeringModel
    model: ${model}
    outputs: {steering: model}
  arbiter:
    inputs: {model: model, telemetry: null}
