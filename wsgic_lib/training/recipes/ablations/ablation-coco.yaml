# The same on coco-1k's 600 training photos, with the paper's 62 relations.
base: ablation
model: {relations: 62}
epochs: 8
batch_photos: 10
