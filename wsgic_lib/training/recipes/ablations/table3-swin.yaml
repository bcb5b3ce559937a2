# Table III: RGM on Swin-T.
base: ablation-1500
backbone: {name: swin_tiny_patch4_window7_224.ms_in1k, size: 224}
model: {cls_token: false, rel_token: false}
