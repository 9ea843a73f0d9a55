"""Joins FATE's two credit tables on a cluster, and trains a Keras model from a feed over them.

python examples/keras_credit.py default_credit_hetero_{guest,host}.csv credit
"""

import argparse
import uuid

import keras

import tenon

EPOCHS = 5

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("guest", help="CSV with id, the label y, and features")
parser.add_argument("host", help="CSV with id and more features")
parser.add_argument("out", help="the join's folder")
parser.add_argument("--server", default="http://127.0.0.1:8080")
args = parser.parse_args()

client = tenon.Client(args.server)
client.join(args.guest, args.host, args.out, key="id", merge=True, block_rows=1024)
feed = client.feed(f"credit-{uuid.uuid4().hex[:8]}", f"{args.out}/merged", epochs=EPOCHS, seed=7)

# A block that is only looked at goes back to the feed.
with feed.blocks() as blocks:
    columns = [name for name in next(next(blocks).records()) if name not in ("id", "y")]

inputs = {name: keras.Input((), name=name) for name in columns}
hidden = keras.layers.Dense(32, "relu")(keras.ops.stack(list(inputs.values()), axis=1))
model = keras.Model(inputs, keras.layers.Dense(1, "sigmoid")(hidden))
model.compile(keras.optimizers.Adam(0.01), "binary_crossentropy", metrics=[keras.metrics.AUC()])

dataset = feed.as_tf_dataset(label="y", columns=columns, batch_size=128)
for _ in range(EPOCHS):
    history = model.fit(dataset, shuffle=False, verbose=0).history
    report = feed.last_epoch()
    loss, auc = history["loss"][0], history["auc"][0]
    print(f"epoch {report.epoch}: {report.rows} rows, loss {loss:.3f}, training AUC {auc:.3f}")
feed.delete()
