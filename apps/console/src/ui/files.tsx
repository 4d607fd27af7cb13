import './files.css';
import { Upload } from 'lucide-react';
import { type DragEvent, type ReactNode, useState } from 'react';
import { useText } from '../text/index.js';

type OnFiles = (files: File[]) => void;

export function chooseFiles(onFiles: OnFiles, accept = '', multiple = true): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', multiple, accept });
  input.addEventListener('change', () => onFiles([...(input.files ?? [])]));
  input.click();
}

interface DropAreaProps {
  label: string;
  /** Without it, nothing can be dropped. */
  onFiles: OnFiles | undefined;
  children: ReactNode;
}

/** A whole view that takes dropped files. */
export function DropArea({ label, onFiles, children }: DropAreaProps): ReactNode {
  const [over, setOver] = useState(false);
  const hover = (event: DragEvent): void => {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    if (onFiles) setOver(true);
    else event.dataTransfer.dropEffect = 'none';
  };
  const drop = (event: DragEvent): void => {
    setOver(false);
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    onFiles?.([...event.dataTransfer.files]);
  };

  return (
    <div className="view drop-area" onDragOver={hover} onDrop={drop}>
      {children}
      {over && (
        <div className="drop-overlay" onDragLeave={() => setOver(false)}>
          {label}
        </div>
      )}
    </div>
  );
}

interface DropHintProps {
  title: string;
  hint: string;
  accept: string;
  onFiles: OnFiles;
}

export function DropHint({ title, hint, accept, onFiles }: DropHintProps): ReactNode {
  return (
    <div className="drop-hint">
      <span className="tile">
        <Upload />
      </span>
      <div className="grow">
        <strong>{title}</strong>
        <p className="muted">{hint}</p>
      </div>
      <button className="button primary" onClick={() => chooseFiles(onFiles, accept)}>
        {useText().common.chooseFiles}
      </button>
    </div>
  );
}
