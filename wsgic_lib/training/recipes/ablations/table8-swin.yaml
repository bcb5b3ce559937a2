# Table VIII: the same on Swin-T.
base: ablation-coco
backbone: {name: swin_tiny_patch4_window7_224.ms_in1k, size: 224}
model: {cls_token: true, rel_token: true}
