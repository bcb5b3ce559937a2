# Table III: RGM on ViT-S.
base: ablation-1500
backbone: {name: vit_small_patch16_224.augreg_in21k_ft_in1k, size: 224}
model: {cls_token: false, rel_token: false}
