# Table VII: Detector+GM, on COCO. Box-supervised, and by COCO's own boxes.
base: ablation-coco
backbone: {name: detr-resnet-50, size: 320}
model: {grounding: gm, cls_token: false, rel_token: false}
