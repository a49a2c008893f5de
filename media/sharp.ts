import sharp from 'sharp';

// Every upload is seen once and then deleted; a cache would only pin its memory and its file.
sharp.cache(false);

export { sharp };
