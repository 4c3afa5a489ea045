// Made with libwebp. All but the last are 32 by 16 pixels, red on the left and blue on the right.
const file = (base64: string) => Buffer.from(base64, 'base64');

export const LOSSY_WEBP = file(
  'UklGRlgAAABXRUJQVlA4IEwAAACwAwCdASogABAAPm0sk0WkIqGYBABABsS0AE6ZQjgbwDeAAOXCAAD+8DhD9vJBrf/2ln7Sz9pZ9Br/xCM/V231sH+tg/1c7v3AEAAA',
);
/** Its right half is transparent. */
export const TRANSPARENT_WEBP = file(
  'UklGRoYAAABXRUJQVlA4WAoAAAAQAAAAHwAADwAAQUxQSBMAAAABDzD/ERFCIJDkLz3AAhH9j+IFAFZQOCBMAAAAsAMAnQEqIAAQAD5tLJNFpCKhmAQAQAbEtABOmUI4G8A3gADlwgAA/vA4Q/byQa3/9pZ+0s/aWfQa/8QjP1dt9bB/rYP9XO79wBAAAA==',
);
/** Its second frame is green. */
export const ANIMATED_WEBP = file(
  'UklGRpAAAABXRUJQVlA4WAoAAAACAAAAHwAADwAAQU5JTQYAAAD/////AQBBTk1GNAAAAAAAAAAAAB8AAA8AAGQAAAJWUDhMHAAAAC8fwAMADzAe91C9FfL8RwsEAkn+0gMsENH/KF5BTk1GKAAAAAAAAAAAAB8AAA8AAGQAAABWUDhMDwAAAC8fwAMAB1DkiP4HIqL/AQA=',
);
/** It has a colour that a decoder misplaces in its cache if it multiplies in floating point. */
export const LOSSLESS_WEBP = file(
  'UklGRmgCAABXRUJQVlA4TFsCAAAvH8AEANoQCCTtz71DRCS0UAAAAPH/////////////9aD/ITcBUIli+CNkhlRnnyXS3ftkg2ute4JskI3stFCwFl5j8RAsBC1UE9lqxOUGNUjAA20mVWosJHUU3NoQ07ai5YdomUHLAFIII6AIEkjgC7QbgQHpfwAAAgGDgIKBQ0BCQcPAwsEjICIho6CioWNgYmHj4OLhExASEZOQkpFTUFJR09DS0TMwMjGzsLKxc3BycfPw8vELCAoJi4iKiUtISknLyMrJKygqKauoqqlraGpp6+jq6RsYGhmbmJqZW1haWdvY2tk7ODo5u7i6uXt4enn7+Pr5BwQGBYeEhoVHREZFx8TGxSckJiWnpKalZ2RmZefk5uUXFBYVl5SWlVdUVlXX1NbVNzQ2Nbe0trV3dHZ19/T29Q8MDg2PjI6NT0xOTc/Mzs0vLC4tr6yurW9sbm3v7O7tHxweHZ+cnp1fXF5d39ze3T88Pj2/vL69f3x+ff/8/v0/AA/Eg/Bg/Mj/yfih85Xw9X9vl9ebOSv4tNbf1svfx/7LwCd6zf+L4qlqN5YV81OYnz1rLHNT8kvI4DM22d1l7rY6OrwmpgGUZR1b3X3Gm6jaYTcpyfVSJkCjKS547rodQcjtYwxnZxpBXaNawRCuz01MvYc7eui4n7TOKh3hubSmHBdU1HTdkTpVuByOEg+Y+YFu1jBPSttkpN4xu1GVwKdNWrV28OiMxpjL+hUJNQFhinLouiMEM1OyE3fdMWKnlBwGI/DaXCvG8ADNlbASyKBmMTaCq8Mc2IdN6jJP2gDQEb0A',
);
/** Of its pixels in RGBA, as libwebp decodes them. */
export const LOSSLESS_MD5 = '69dad6077d47c88b591fb6ec81ecc4fe';
