const CLUTTER = [
  // Hidden files, which include .DS_Store, AppleDouble's ._NAME and rsync's partial copies.
  /^\./,
  // What operating systems and file servers leave.
  /^((eh)?thumbs(_vista)?\.db|desktop\.ini|icon\r|__macosx|@eadir|#recycle|\$recycle\.bin|system volume information|lost\+found)$/i,
  // Locks, backups and transfers that are under way.
  /^~\$|~$|\.(tmp|temp|part|partial|filepart|crdownload|download|uploading|swp|bak)$|_(exiftool_tmp|original)$/i,
  // What cameras and photo editors keep beside pictures.
  /^(captureone|picasa\.ini|zbthumbnail\.info)$|\.(xmp|aae|thm|ctg|dop|pp3|on1|acr|lrdata|lrcat(-\w+)?|bridgecachet?)$/i,
];

/** Whether a file or folder of this name is not meant to be published. */
export function isClutter(name: string): boolean {
  return CLUTTER.some((pattern) => pattern.test(name));
}

export function isSidecar(path: string): boolean {
  return /\.xmp$/i.test(path);
}
