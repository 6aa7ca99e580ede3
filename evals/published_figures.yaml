# The papers' own figures, in percent. Nothing here was measured with Onoma.

# Surface F1, from Wang et al. (2025). For SALLM and SILLM they report the best variant.
GPT-3.5:
  vanilla: {conll03: 72.54, wikigold: 74.27, wnut17: 40.10, ontonotes: 45.09, genia: 43.47, bionlp11: 53.92}
  chatie: {conll03: 50.13, wikigold: 56.78, wnut17: 37.46, ontonotes: 29.00, genia: 47.85, bionlp11: 45.56}
  decomposed-qa: {conll03: 52.61, wikigold: 64.05, wnut17: 42.38, ontonotes: 35.96, genia: 34.03, bionlp11: 57.26}
  sallm: {conll03: 68.97, wikigold: 72.14, wnut17: 38.66, ontonotes: 44.53, genia: 42.33, bionlp11: 55.06}
  sillm: {conll03: 72.96, wikigold: 72.72, wnut17: 41.65, ontonotes: 45.34, genia: 45.66, bionlp11: 44.99}
  cmas: {conll03: 76.43, wikigold: 76.23, wnut17: 47.98, ontonotes: 46.23, genia: 50.00, bionlp11: 60.51}
  cmas without discriminator: {wikigold: 73.76, wnut17: 45.44, genia: 48.41}
  cmas with segmentation: {wikigold: 76.92, wnut17: 47.63, genia: 49.22}
  cmas with pos: {wikigold: 76.14, wnut17: 48.11, genia: 49.76}
  cmas with constituents: {wikigold: 75.71, wnut17: 47.44, genia: 49.64}
  cmas with dependencies: {wikigold: 76.27, wnut17: 49.19, genia: 51.47}

  # End-to-end AMI, from Genest et al. (2024), as is OWNER's below.
  uniner-open: {crossner-ai: 33.5, crossner-literature: 42.8, crossner-music: 48.1, crossner-politics: 40.3,
    crossner-science: 43.7, fabner: 21.2, genia: 24.4, gentle: 20.4, gum: 23.3, i2b2: 15.5, mit-movie: 34.9,
    mit-restaurant: 29.0, wnut17: 15.0}
  chatie-open: {crossner-ai: 12.8, crossner-literature: 20.4, crossner-music: 27.8, crossner-politics: 27.5,
    crossner-science: 25.7, fabner: 5.7, genia: 7.6, gentle: 11.2, gum: 11.1, i2b2: 6.1, mit-movie: 26.4,
    mit-restaurant: 17.7, wnut17: 6.8}

Llama-3-8B:
  cmas: {wnut17: 42.36, genia: 45.68}

Qwen2.5-7B:
  cmas: {wnut17: 44.62, genia: 36.12}

trained on CoNLL:
  owner: {crossner-ai: 44.3, crossner-literature: 46.6, crossner-music: 50.1, crossner-politics: 53.7,
    crossner-science: 52.3, fabner: 14.7, genia: 23.5, gentle: 25.2, gum: 25.6, i2b2: 35.7, mit-movie: 30.3,
    mit-restaurant: 12.1, wnut17: 24.6}
