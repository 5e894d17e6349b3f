; Installs for the current user alone, so it needs no administrator. build.sh defines VERSION, FILES,
; DELETIONS and OUTPUT.
Target amd64-unicode
Name "Warpline ${VERSION}"
OutFile "${OUTPUT}"
RequestExecutionLevel user
ManifestDPIAware true
; The two programs are nearly the same bytes, and a dictionary that holds one of them packs the other for nothing.
SetCompressor /SOLID lzma
SetCompressorDictSize 48

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Warpline"
!define APP_PATH_KEY "Software\Microsoft\Windows\CurrentVersion\App Paths\warpline.exe"
!define WINDOW "$INSTDIR\warpline-window.exe"
InstallDir "$LOCALAPPDATA\Programs\Warpline"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!include MUI2.nsh
!define MUI_ICON "warpline.ico"
!define MUI_UNICON "warpline.ico"
!define MUI_DIRECTORYPAGE_TEXT_TOP "Warpline is free software under the GNU GPL, and comes with no warranty.$\r$\n$\r$\n\
    It is installed for you alone, and opens .warpline, .wls and .lesson files."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes Warpline. Your sessions, settings and unsaved work stay."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro AddFileType SUFFIX DESCRIPTION
    WriteRegStr HKCU "Software\Classes\.${SUFFIX}" "" "Warpline.${SUFFIX}"
    WriteRegStr HKCU "Software\Classes\Warpline.${SUFFIX}" "" "${DESCRIPTION}"
    WriteRegStr HKCU "Software\Classes\Warpline.${SUFFIX}\DefaultIcon" "" "${WINDOW},0"
    WriteRegStr HKCU "Software\Classes\Warpline.${SUFFIX}\shell\open\command" "" '"${WINDOW}" "%1"'
!macroend

; Another program may have taken the suffix since.
!macro RemoveFileType SUFFIX
    ReadRegStr $0 HKCU "Software\Classes\.${SUFFIX}" ""
    ${If} $0 == "Warpline.${SUFFIX}"
        DeleteRegValue HKCU "Software\Classes\.${SUFFIX}" ""
        DeleteRegKey /ifempty HKCU "Software\Classes\.${SUFFIX}"
    ${EndIf}
    DeleteRegKey HKCU "Software\Classes\Warpline.${SUFFIX}"
!macroend

!macro TellExplorerOfFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
    SetOutPath "$INSTDIR"
    File /r "${FILES}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    ; Shortcuts start in this folder.
    SetOutPath "$DOCUMENTS"
    CreateShortcut "$SMPROGRAMS\Warpline.lnk" "${WINDOW}"
    CreateShortcut "$SMPROGRAMS\Warpline command line.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"' "${WINDOW}"
    WriteRegStr HKCU "${APP_PATH_KEY}" "" "${WINDOW}"

    !insertmacro AddFileType warpline "Warpline session"
    !insertmacro AddFileType wls "Warpline script"
    !insertmacro AddFileType lesson "Warpline lesson"
    !insertmacro TellExplorerOfFileTypes

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Warpline"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
    ; This deletes each installed file by its name, so whatever a person saved in those folders stays.
    !include "${DELETIONS}"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"

    Delete "$SMPROGRAMS\Warpline.lnk"
    Delete "$SMPROGRAMS\Warpline command line.lnk"
    !insertmacro RemoveFileType warpline
    !insertmacro RemoveFileType wls
    !insertmacro RemoveFileType lesson
    !insertmacro TellExplorerOfFileTypes
    DeleteRegKey HKCU "${APP_PATH_KEY}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
