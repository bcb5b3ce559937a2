# Table VI: Detector+GM, on DETR-R50's regions. Box-supervised.
base: ablation-1500
backbone: {name: detr-resnet-50, size: 320}
model: {grounding: gm, cls_token: false, rel_token: false}
