- of: [settings]
  fields:
    scene: {default: desk, type: string}
    robot: {default: panda, type: string}
    seed: {default: 0, exclusiveMaximum: 2147483648, minimum: 0, type: integer}
    viewer: {nullable: true, type: string}
    image: {nullable: true, type: string}
    depth: {nullable: true, type: string}
    camera: {nullable: true, type: string}
    cameras: {nullable: true, type: string}
    depth_noise: {default: 0.0, maximum: 10, minimum: 0, type: number}
    model: {nullable: true, type: string}
    base_url: {nullable: true, type: string}
    api_key: {nullable: true, type: string}
    timeout_s: {default: 300.0, exclusiveMinimum: 0, type: number}
    retries: {default: 2, maximum: 10, minimum: 0, type: integer}
    max_turns: {default: 12, maximum: 200, minimum: 1, type: integer}
    max_pictures: {default: 2, maximum: 20, minimum: 0, type: integer}
    max_context_chars: {default: 40000, minimum: 1000, type: integer}
    reasoning_steps: {default: true, type: boolean}
    preset: {enum: [paper], nullable: true, type: string}
    detector: {nullable: true, type: string}
    orientation: {nullable: true, type: string}
    checkpoint: {nullable: true, type: string}
    grasper: {default: auto, type: string}
    extra_views: {default: true, type: boolean}
    vlm_arrows: {default: true, type: boolean}
    use_symmetry: {default: true, type: boolean}
    read_print: {default: true, type: boolean}
    memory: {default: true, type: boolean}
    approval: {nullable: true, type: boolean}
    fence_m: {maxItems: 6, minItems: 6, nullable: true, type: array}
    speed_share: {default: 1.0, exclusiveMinimum: 0, maximum: 1, type: number}
    tool_speed_m_s: {exclusiveMinimum: 0, nullable: true, type: number}
    device: {default: auto, type: string}
    naming_model: {default: google/siglip2-base-patch16-224, type: string}
    reading_model: {default: HuggingFaceTB/SmolVLM-500M-Instruct, type: string}
    naming_cache: {nullable: true, type: string}
    sam_model: {default: facebook/sam2.1-hiera-tiny, type: string}
    flexiv_python: {nullable: true, type: string}
    florence_model: {default: florence-community/Florence-2-base, type: string}
    dino_model: {default: IDEA-Research/grounding-dino-tiny, type: string}
    depth_model: {nullable: true, type: string}
    text_encoder: {default: sentence-transformers/all-MiniLM-L6-v2, type: string}
